description: A source that coarse grids do not see.
domain: {x: [0, 1]}
define: {s: (x - 0.413)/0.004}
unknowns: [u]
equations:
  - u'' = (4*s^2 - 2)*exp(-s^2)/0.004^2
conditions:
  - u = 1 on boundary
exact:
  u: 1 + exp(-s^2)
