description: Fourth order, with a free end, in SI units.
domain: {x: [0, 3]}
unknowns: [w]
equations:
  - 2e6*w_xxxx = 1200
conditions:
  - w(0) = 0
  - w'(0) = 0
  - w''(3) = 0
  - w'''(3) = 0
exact:
  w: 2.5e-5*x^2*(54 - 12*x + x^2)
