description: A learned eigenvalue, with an integral that is one number.
domain: {x: [0, pi]}
unknowns:
  u: {guess: sin(x)}
parameters:
  lambda: {guess: 1}
equations:
  - -u'' = lambda*u
conditions:
  - u = 0 on boundary
  - integral(u^2, x) = pi/2
exact: {u: sin(x)}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
