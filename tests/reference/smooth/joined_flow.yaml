description: Transport to the left round a two-point condition.
domain: {x: [0, 1], t: [0, 1]}
unknowns: [u]
equations:
  - u_t = u_x
conditions:
  - u(x, 0) = sin(2*pi*x)
  - u(0, t) = u(1, t)
exact:
  u: sin(2*pi*(x + t))
