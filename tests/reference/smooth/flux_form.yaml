description: A first-order system with both conditions on one unknown.
domain: {x: [0, 1]}
unknowns: [u, q]
equations:
  - q = -(1 + x)*u'
  - q' = 0
conditions:
  - u(0) = 0
  - u(1) = log(2)
exact:
  u: log(1 + x)
  q: -1
