description: Periodic in time.
domain: {x: [0, 2], t: [0, pi]}
periodic: [t]
unknowns: [u]
equations:
  - u_t = u_xx
conditions:
  - u = exp(-x)*cos(2*t - x) on boundary
exact:
  u: exp(-x)*cos(2*t - x)
