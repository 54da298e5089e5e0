description: A ball that a box cuts, with a Robin condition.
domain: {x: [-1, 1], y: [-1, 1], z: [0, 1]}
shapes:
  dome: {ball: {center: [0, 0, 0], radius: 1}}
region: dome & box
unknowns: [u]
equations:
  - div(grad(u)) = 0
conditions:
  - dn(u) + u = 2*(x + z) on dome
  - u = x on box
exact: {u: x + z}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
