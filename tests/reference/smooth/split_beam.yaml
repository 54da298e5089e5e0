description: Both conditions on each face fall on one unknown of two.
domain: {x: [0, 1]}
unknowns: [w, m]
equations:
  - w'' = m
  - m'' = -8*pi^4*cos(2*pi*x)
conditions:
  - w = 0 on boundary
  - w' = 0 on boundary
exact:
  w: sin(pi*x)^2
  m: 2*pi^2*cos(2*pi*x)
