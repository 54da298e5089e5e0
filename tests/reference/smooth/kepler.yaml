description: A nonlinear system of second order.
domain: {t: [0, 20]}
unknowns: [x, y]
equations:
  - x'' = -x/(x^2 + y^2)^1.5
  - y'' = -y/(x^2 + y^2)^1.5
conditions:
  - x(0) = 1
  - y(0) = 0
  - x'(0) = 0
  - y'(0) = 1
exact:
  x: cos(t)
  y: sin(t)
