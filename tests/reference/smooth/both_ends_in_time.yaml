description: Conditions at both ends of time.
domain: {t: [0, 1]}
unknowns: [x, p]
equations:
  - x' = p
  - p' = 4*x
conditions:
  - x(0) = 0
  - x(1) = sinh(2)
exact:
  x: sinh(2*t)
  p: 2*cosh(2*t)
