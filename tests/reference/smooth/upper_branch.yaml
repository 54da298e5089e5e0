description: Bratu's problem has two solutions; the guess picks the upper.
domain: {x: [0, 1]}
unknowns:
  u: {guess: 10*x*(1 - x)}
equations:
  - u'' + 128/cosh(2)^2/4*exp(u) = 0
conditions:
  - u = 0 on boundary
exact:
  u: 2*log(cosh(2)/cosh(4*(x - 0.5)))
