description: An initial-value problem in a variable that is not time, singular at its start.
domain: {r: [0, 10]}
unknowns: [u]
equations:
  - u'' + 2*u'/r + u^5 = 0
conditions:
  - u(0) = 1
  - u'(0) = 0
exact:
  u: 1/sqrt(1 + r^2/3)
