# The same density in the classic set-up: a small sigmoid network, a coarse grid, and Adam alone.
description: The double-well density by Adam alone, on an 89-point grid.
domain:
  x: [-2.2, 2.2]
unknowns: [p]
parameters: {alpha: 0.3, beta: 0.5, sigma: 0.5}
equations:
  - d((alpha*x - beta*x^3)*p, x) = sigma^2/2*p_xx
conditions:
  - p = 0 on boundary
  - integral(p, x) = 1
network: {hidden: [12, 12], activation: sigmoid}
sampling: {method: grid, step: 0.05}
training:
  - {optimizer: adam, steps: 150000, learning_rate: 0.03, final_learning_rate: 1e-6, beta2: 0.99}
exact:
  p: exp(1.2*x^2 - x^4)/3.0797837520
