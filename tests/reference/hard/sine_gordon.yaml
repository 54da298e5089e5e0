description: A nonlinear wave.
domain: {x: [-10, 10], t: [0, 5]}
define: {f: 4*atan(exp((x - 0.6*t)/0.8))}
unknowns: [u]
equations:
  - u_tt - u_xx + sin(u) = 0
conditions:
  - u = f on boundary
  - u = f at t = 0
  - u_t = d(f, t) at t = 0
exact:
  u: f
