# Slow creeps and sudden jumps. There is no closed form: check it with `pinn verify`.
description: The van der Pol oscillator settles on its limit cycle.
domain: {t: [0, 20]}
unknowns: [y]
parameters: {mu: 3}
equations:
  - y'' = mu*(1 - y^2)*y' - y
conditions:
  - y(0) = 0.5
  - y'(0) = 0
