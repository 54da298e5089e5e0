description: Nonlinear, and singular at a start from zero; Robin's condition; SI units.
domain: {x: [0, 0.01]}
unknowns: [T]
equations:
  - d(0.05*T*T', x) = 0
conditions:
  - T(0) = 300
  - 0.05*T*T' + 1000*(T - 500) = 4e5 at x = 0.01
exact:
  T: sqrt(9e4 + 1.6e7*x)
