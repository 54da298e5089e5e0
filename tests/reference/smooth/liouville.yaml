description: Nonlinear in a plane.
domain: {x: [0, 1], y: [0, 1]}
unknowns: [u]
equations:
  - laplacian(u) + 8*exp(u) = 0
conditions:
  - u = -2*log(1 + x^2 + y^2) on boundary
exact:
  u: -2*log(1 + x^2 + y^2)
