description: A density with no flux at either end; one of the two conditions is redundant.
domain: {x: [0, 2]}
unknowns: [p]
equations:
  - p'' + 3*p' = 0
conditions:
  - p' + 3*p = 0 on boundary
  - integral(p, x) = 1
exact:
  p: 3*exp(-3*x)/(1 - exp(-6))
