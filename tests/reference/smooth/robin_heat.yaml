description: A Neumann end and a Robin end.
domain: {x: [0, 1], t: [0, 1]}
unknowns: [u]
equations:
  - u_t = u_xx
conditions:
  - u(x, 0) = cos(x)
  - u_x(0, t) = 0
  - u_x + tan(1)*u = 0 at x = 1
exact:
  u: exp(-t)*cos(x)
