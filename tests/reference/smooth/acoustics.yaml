description: A first-order system with both conditions on one unknown.
domain: {x: [0, 1], t: [0, 2]}
unknowns: [p, v]
equations:
  - p_t + v_x = 0
  - v_t + p_x = 0
conditions:
  - p(x, 0) = cos(pi*x)
  - v(x, 0) = 0
  - v = 0 on boundary
exact:
  p: cos(pi*x)*cos(pi*t)
  v: sin(pi*x)*sin(pi*t)
