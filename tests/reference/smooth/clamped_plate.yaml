description: Fourth order in a plane.
domain: {x: [0, 1], y: [0, 1]}
define: {f: sin(pi*x)^2*sin(pi*y)^2}
unknowns: [w]
equations:
  - laplacian(laplacian(w)) = laplacian(laplacian(f))
conditions:
  - w = 0 on boundary
  - dn(w) = 0 on boundary
exact:
  w: f
