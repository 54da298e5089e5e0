# Fourth order in space and second in time, in SI units.
description: A simply supported steel beam vibrates.
domain: {x: [0, 2], t: [0, 0.1]}
unknowns: [w]
parameters: {E: 2.1e11, I: 4e-8, m: 5.25, omega: (pi/2)^2*sqrt(E*I/m)}
define:
  moment: -E*I*w_xx
equations:
  - E*I*w_xxxx + m*w_tt = 0
conditions:
  - w = 0 on boundary
  - moment = 0 on boundary
  - w(x, 0) = 2e-4*sin(pi*x/2)
  - w_t(x, 0) = 0
exact:
  w: 2e-4*sin(pi*x/2)*cos(omega*t)
