description: Fluxes on every face, and a mean.
domain: {x: [0, 1], y: [0, 1]}
unknowns: [u]
equations:
  - laplacian(u) = -5*pi^2*cos(pi*x)*cos(2*pi*y)
conditions:
  - dn(u) = 0 on boundary
  - integral(u on region) = 3
exact:
  u: 3 + cos(pi*x)*cos(2*pi*y)
