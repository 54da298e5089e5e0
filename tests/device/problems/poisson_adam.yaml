domain: {x: [0, 1], y: [0, 1]}
unknowns: u
equations:
  - -laplacian(u) = 2*pi^2*sin(pi*x)*sin(pi*y)
conditions:
  - u = 0 on boundary
network: {hidden: [32, 32], activation: tanh}
sampling: {method: sobol, points: 1024, boundary_points: 256}
training:
  - {optimizer: adam, steps: 5000, learning_rate: 0.01, final_learning_rate: 1e-5}
precision: f32
