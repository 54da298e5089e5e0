description: Mixed derivatives of the fourth order.
domain: {x: [0, 1], y: [0, 1.5]}
unknowns: [w]
equations:
  - laplacian(laplacian(w)) + x*w_xyy = x*exp(x)*(-sin(y))
conditions:
  - w = exp(x)*sin(y) on boundary
  - laplacian(w) = 0 on boundary
exact: {w: exp(x)*sin(y)}
network: {hidden: [5, 4], activation: sin}
sampling: {points: 24, boundary_points: 12}
