description: A grid that an L-shaped region does not fill.
domain: {x: [0, 2], y: [0, 2]}
shapes:
  notch: {box: {min: [1, 1], max: [2, 2]}}
region: box - notch
unknowns: [u]
equations:
  - laplacian(u) = 0
conditions:
  - u = x^2 - y^2 on boundary
exact: {u: x^2 - y^2}
network: {hidden: [6, 5]}
sampling: {method: grid, points: 24, boundary_points: 12}
