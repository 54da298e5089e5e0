description: A learned coefficient, from measurements of an unknown and of a defined name.
domain: {x: [0, 1], t: [0, 1]}
unknowns: [u]
parameters:
  D: {guess: 0.5, min: 0}
define:
  flux: -D*u_x
equations:
  - u_t = D*u_xx
conditions:
  - u(x, 0) = x^2
  - u = x^2 + t on boundary
data:
  - file: measurements.csv
exact: {u: x^2 + t}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
