# Metres, seconds and kelvin, as they stand. Nothing needs to be made dimensionless.
description: A steel bar cools to room temperature.
domain: {x: [0, 0.05], t: [0, 60]}
unknowns: [T]
parameters: {k: 45, rho: 7850, c: 480, T_room: 293, a: k/(rho*c)}
define:
  flux: -k*T_x              # pinn eval runs/heat --at x=0,t=30 flux
equations:
  - T_t = a*T_xx
conditions:
  - T(x, 0) = T_room + 80*sin(pi*x/0.05)
  - T = T_room on boundary
exact:
  T: T_room + 80*sin(pi*x/0.05)*exp(-a*(pi/0.05)^2*t)
