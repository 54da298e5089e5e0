description: An integral over the past.
domain: {t: [0, 3]}
unknowns: [u]
equations:
  - u' = 1 - 9*integral(u(s), s in [0, t])
conditions:
  - u(0) = 0
exact:
  u: sin(3*t)/3
