description: Equations under `where`, joined at an interface.
domain: {x: [0, 3]}
unknowns: [A, B]
equations:
  - A'' = 0 where x < 1
  - B'' = 0 where x > 1
conditions:
  - A(0) = 0
  - A(1) = B(1)
  - A'(1) = 4*B'(1)
  - dn(B) = 0.25 at x = 3
exact: {A: x, B: 1 + (x - 1)/4}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
