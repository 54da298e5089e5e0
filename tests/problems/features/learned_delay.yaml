description: A learned parameter inside an argument and in a limit of an integral.
domain: {t: [0, 2]}
unknowns: [y]
parameters:
  q: {guess: 0.4, min: 0.1, max: 0.9}
equations:
  - y' = y(q*t) - 0.3*y'(q*t) + integral(y(s), s in [0, q*t])
conditions:
  - y(0) = 1
  - y(2*q) = 2
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
