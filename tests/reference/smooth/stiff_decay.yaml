description: Rates a million apart, and an unknown that starts from zero in tiny units.
domain: {t: [0, 5]}
unknowns: [a, b]
equations:
  - a' = -a
  - b' = 1e-9*a - 1e6*b
conditions:
  - a(0) = 1
  - b(0) = 0
exact:
  a: exp(-t)
  b: 1e-9/999999*(exp(-t) - exp(-1e6*t))
