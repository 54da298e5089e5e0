description: Third order between two ends.
domain: {x: [-10, 10], t: [0, 2]}
define: {f: sech((x - t)/2)^2/2}
unknowns: [u]
equations:
  - u_t + 6*u*u_x + u_xxx = 0
conditions:
  - u = f at t = 0
  - u = f on boundary
  - u_x = d(f, x) at x = 10
exact:
  u: f
