description: Branches that would give a NaN where they are not taken.
domain: {x: [-1, 1]}
unknowns: [u]
equations:
  - u' + if(u > 0, sqrt(u), 0) + max(u, 0)^1.5 + abs(u) = 1 + if(x > 0, sqrt(x) + x^1.5, 0) + abs(x)
conditions:
  - u(-1) = -1
exact: {u: x}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
