description: A parameter with a range is one more input.
domain: {t: [0, 1]}
unknowns: [y]
parameters:
  k: {range: [0.5, 2]}
equations:
  - y' = -k*y
conditions:
  - y(0) = 1
exact: {y: exp(-k*t)}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
