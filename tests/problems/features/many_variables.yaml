description: Twelve variables, on random points.
domain:
  x: {range: [0, 1], count: 12}
unknowns: [u]
equations:
  - laplacian(u) = 24
conditions:
  - u = sum(x^2) on boundary
exact: {u: sum(x^2)}
network: {hidden: [16]}
sampling: {method: random, points: 24, boundary_points: 12}
