description: A density that vanishes at both ends, in micrometres.
domain: {x: [-8e-6, 9e-6]}
unknowns: [p]
equations:
  - d(x*p, x) + 1e-12*p_xx = 0
conditions:
  - p = 0 on boundary
  - integral(p, x) = 1
exact:
  p: 1e6*exp(-5e11*x^2)/sqrt(2*pi)
