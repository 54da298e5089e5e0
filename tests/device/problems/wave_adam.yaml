domain: {x: [0, 1], t: [0, 1]}
unknowns: [u]
equations:
  - u_tt = u_xx
conditions:
  - u(x, 0) = 0
  - u_t(x, 0) = pi*sin(pi*x)
  - u(0, t) = 0
  - u = 0 at x = 1
network: {hidden: [32, 32]}
sampling: {method: random, points: 1024, boundary_points: 128}
training:
  - {optimizer: adam, steps: 5000, learning_rate: 0.01, final_learning_rate: 1e-5}
