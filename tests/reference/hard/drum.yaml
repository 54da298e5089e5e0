description: A wave in a plane.
domain: {x: [0, 1], y: [0, 1], t: [0, 1]}
unknowns: [u]
equations:
  - u_tt = laplacian(u)
conditions:
  - u(x, y, 0) = sin(pi*x)*sin(2*pi*y)
  - u_t(x, y, 0) = 0
  - u = 0 on boundary
exact:
  u: sin(pi*x)*sin(2*pi*y)*cos(sqrt(5)*pi*t)
