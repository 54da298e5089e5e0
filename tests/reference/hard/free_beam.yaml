description: A vibrating cantilever, whose fastest modes defeat IDA.
domain: {x: [0, 1], t: [0, 1]}
parameters: {b: 4.694091132974175, s: (cosh(b) + cos(b))/(sinh(b) + sin(b))}
define: {mode: cosh(b*x) - cos(b*x) - s*(sinh(b*x) - sin(b*x))}
unknowns: [w]
equations:
  - w_tt + w_xxxx = 0
conditions:
  - w(0, t) = 0
  - w_x(0, t) = 0
  - w_xx(1, t) = 0
  - w_xxx(1, t) = 0
  - w(x, 0) = mode
  - w_t(x, 0) = 0
exact:
  w: mode*cos(b^2*t)
