description: Initial and boundary values that disagree.
domain: {x: [0, 1], t: [0, 0.005]}
unknowns: [u]
equations:
  - u_t = u_xx
conditions:
  - u(x, 0) = 1
  - u(0, t) = 0
  - u(1, t) = 1
exact:
  u: erf(x/(2*sqrt(t)))
