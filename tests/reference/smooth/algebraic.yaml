description: An algebraic unknown with two roots; the guess picks one.
domain: {t: [0, 2]}
unknowns: {y: [t], z: {guess: -1}}
equations:
  - y' = z
  - z^2 = y
conditions:
  - y(0) = 4
exact:
  y: (2 - t/2)^2
  z: t/2 - 2
