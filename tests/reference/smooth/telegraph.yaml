description: A damped wave, driven at one end and free at the other.
domain: {x: [0, 1], t: [0, 3]}
unknowns: [u]
equations:
  - u_tt + 2*u_t + u = u_xx
conditions:
  - u(x, 0) = cos(2*x)
  - u_t(x, 0) = -cos(2*x)
  - u_x(0, t) = 0
  - u(1, t) = exp(-t)*cos(2)*cos(2*t)
exact:
  u: exp(-t)*cos(2*x)*cos(2*t)
