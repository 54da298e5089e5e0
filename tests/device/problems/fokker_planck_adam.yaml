description: Stationary density in a double well, with a 193-parameter network on an 89-point grid.
domain:
  x: [-2.2, 2.2]
unknowns: [p]
parameters: {alpha: 0.3, beta: 0.5, sigma: 0.5}
equations:
  - d((alpha*x - beta*x^3)*p, x) = sigma^2/2*p_xx
conditions:
  - p(-2.2) = 0
  - p(2.2) = 0
  - p(-2.2) = p(2.2)
  - integral(p, x) = 1
network: {hidden: [12, 12], activation: sigmoid}
sampling: {method: grid, step: 0.05}
training:
  - {optimizer: adam, steps: 50000, learning_rate: 0.03, final_learning_rate: 1e-5, beta2: 0.99}
precision: f32
