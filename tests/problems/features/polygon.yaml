description: A clockwise polygon that is not convex and shares edges with the box, with `where` on the normal.
domain: {x: [0, 2], y: [0, 1]}
shapes:
  crown: {polygon: [[0, 0], [0, 1], [1, 0.5], [2, 1], [2, 0]]}
region: crown
unknowns: [u]
equations:
  - laplacian(u) = 0
conditions:
  - u = x*y on boundary where n_y <= 0
  - dn(u) = n_x*y + n_y*x on boundary where n_y > 0
exact: {u: x*y}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
