description: No condition at the outflow end.
domain: {x: [0, 1], t: [0, 1]}
unknowns: [u]
equations:
  - u_t + 2*u_x = 0
conditions:
  - u(x, 0) = sin(3*x)
  - u(0, t) = -sin(6*t)
exact:
  u: sin(3*(x - 2*t))
