# The smallest useful file: a domain, an unknown, an equation and a condition.
description: A square membrane under a smooth load.
domain: {x: [0, 1], y: [0, 1]}
unknowns: [u]
equations:
  - -laplacian(u) = 2*pi^2*sin(pi*x)*sin(pi*y)
conditions:
  - u = 0 on boundary
exact:
  u: sin(pi*x)*sin(pi*y)
