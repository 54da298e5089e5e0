description: A simply supported plate; fourth-order and mixed derivatives.
domain: {x: [-1, 1], y: [-1, 1]}
unknowns: [w]
equations:
  - 4/pi^4*(w_xxxx + 2*w_xxyy + w_yyyy) = cos(pi*x/2)*cos(pi*y/2)
conditions:
  - w = 0 on boundary
  - laplacian(w) = 0 on boundary
network: {hidden: [24, 24]}
sampling: {points: 512, boundary_points: 128}
training:
  - {optimizer: adam, steps: 5000, learning_rate: 0.01, final_learning_rate: 1e-5}
