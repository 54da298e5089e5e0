description: Two space variables and time.
domain: {x: [0, 1], y: [0, 2], t: [0, 1]}
unknowns: [u]
equations:
  - u_t = 0.05*laplacian(u)
conditions:
  - u(x, y, 0) = sin(2*pi*x)*cos(pi*y)
  - u = 0 on boundary where abs(n_x) > 0.5
  - dn(u) = 0 on boundary where abs(n_y) > 0.5
exact:
  u: exp(-0.25*pi^2*t)*sin(2*pi*x)*cos(pi*y)
