description: One network at two points.
domain: {t: [0, 1]}
unknowns: [y]
equations:
  - y' = y(t/2)^2
conditions:
  - y(0) = 1
exact: {y: exp(t)}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
