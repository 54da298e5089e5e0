description: Plane strain in steel, with displacements of micrometres and a loaded edge.
domain: {x: [0, 0.2], y: [0, 0.1]}
unknowns: [u, v]
parameters: {lambda: 1.15e11, mu: 7.7e10, k: 12, A: 2e-6}
define:
  u0: A*exp(k*y)*sin(k*x)
  v0: A*x*y*30
  sxx: (lambda + 2*mu)*u_x + lambda*v_y
  syy: (lambda + 2*mu)*v_y + lambda*u_x
  sxy: mu*(u_y + v_x)
  sxx0: (lambda + 2*mu)*d(u0, x) + lambda*d(v0, y)
  syy0: (lambda + 2*mu)*d(v0, y) + lambda*d(u0, x)
  sxy0: mu*(d(u0, y) + d(v0, x))
equations:
  - d(sxx, x) + d(sxy, y) = d(sxx0, x) + d(sxy0, y)
  - d(sxy, x) + d(syy, y) = d(sxy0, x) + d(syy0, y)
conditions:
  - u = u0 on boundary where n_x < 0.5
  - v = v0 on boundary where n_x < 0.5
  - sxx = sxx0 at x = 0.2
  - sxy = sxy0 at x = 0.2
exact: {u: u0, v: v0}
