description: A nonlinear flow to the left, with both ends given.
domain: {x: [0, 1], t: [0, 1]}
unknowns: [u]
equations:
  - u_t + (u - 3)*u_x = 0
conditions:
  - u = (x + 3*t)/(1 + t) on boundary
  - u(x, 0) = x
exact:
  u: (x + 3*t)/(1 + t)
