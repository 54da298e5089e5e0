description: Three unknowns from one network, in vector form, with a condition at one point.
domain: {x: [0, 1], y: [0, 2]}
unknowns: [u, v, p]
define:
  w: [u, v]
equations:
  - dot(w, grad(u)) + p_x = laplacian(u)/40
  - dot(w, grad(v)) + p_y = laplacian(v)/40
  - div(w) = 0
conditions:
  - w = [x, -y] on boundary
  - p(0, 0) = 0
exact: {u: x, v: -y, p: -(x^2 + y^2)/2}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
