description: The conditions stand only in the ansatz.
domain: {x: [0, 1]}
unknowns:
  u: {ansatz: 1 + x + sin(pi*x)*net}
equations:
  - u'' = -2
exact:
  u: 1 + 2*x - x^2
