description: A density in time, whose normalisation follows from the rest.
domain: {x: [0, 1], t: [0, 0.2]}
unknowns: [p]
equations:
  - p_t = p_xx
conditions:
  - p(x, 0) = 1 + cos(pi*x)
  - p_x = 0 on boundary
  - integral(p, x) = 1
exact:
  p: 1 + exp(-pi^2*t)*cos(pi*x)
