description: A boundary layer.
domain: {x: [0, 1]}
unknowns: [u]
equations:
  - 1e-4*u'' = u'
conditions:
  - u(0) = 0
  - u(1) = 1
exact:
  u: exp(1e4*(x - 1))
