description: Conditions that join the ends.
domain: {x: [0, 1]}
unknowns: [u]
equations:
  - u'' - u = -x
conditions:
  - u(0) = u(1)
  - u'(0) = u'(1)
exact:
  u: x - sinh(x - 0.5)/(2*sinh(0.5))
