# A sine wave steepens into a shock that is a few thousandths wide. The points find it by themselves.
description: Viscous Burgers flow forms a shock.
domain: {x: [-1, 1], t: [0, 1]}
unknowns: [u]
parameters: {nu: 0.01/pi}
equations:
  - u_t + u*u_x = nu*u_xx
conditions:
  - u(x, 0) = -sin(pi*x)
  - u = 0 on boundary
