description: A named boundary, its normal, and integrals over it and over the region.
domain: {x: [-1, 1], y: [-1, 1]}
shapes:
  hole: {disk: {center: [0, 0], radius: 0.5}}
region: box - hole
unknowns: [u]
equations:
  - laplacian(u) = 4
conditions:
  - dn(u) = -1 on hole
  - u = x^2 + y^2 on box
  - integral(dn(u) on hole) = -pi
  - integral(u on region) = 8/3 - pi/32
exact: {u: x^2 + y^2}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
