description: A delay that grows.
domain: {t: [0, 2]}
unknowns: [y]
equations:
  - y' = y/2 + exp(t/2)*y(t/2)/2
conditions:
  - y(0) = 1
exact:
  y: exp(t)
