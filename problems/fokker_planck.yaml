# A particle in a double well, shaken by noise. Its stationary density balances drift and diffusion.
description: Stationary density of a noisy particle in a double well.
domain:
  x: [-2.2, 2.2]
unknowns: [p]
parameters: {alpha: 0.3, beta: 0.5, sigma: 0.5}
equations:
  - d((alpha*x - beta*x^3)*p, x) = sigma^2/2*p_xx
conditions:
  - p = 0 on boundary
  - integral(p, x) = 1      # without this, zero would be a solution
training:                   # optional; see the other files
  - {optimizer: adam, steps: 2000}
  - {optimizer: lm, steps: 60}
exact:                      # on the whole line; it is 7e-9 at these ends, not 0
  p: exp(1.2*x^2 - x^4)/3.0797837520
