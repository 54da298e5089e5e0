description: A dispersive system.
domain: {x: [-25, 25], t: [0, 3]}
periodic: [x]
unknowns: [a, b]
equations:
  - a_t + b_xx/2 + (a^2 + b^2)*b = 0
  - b_t - a_xx/2 - (a^2 + b^2)*a = 0
conditions:
  - a(x, 0) = sech(x)*cos(x)
  - b(x, 0) = sech(x)*sin(x)
exact:
  a: sech(x - t)*cos(x)
  b: sech(x - t)*sin(x)
