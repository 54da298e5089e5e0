description: Unknowns of different variables, each with its own network.
domain: {x: [0, pi/2], t: [0, 1]}
unknowns: {c: [x, t], m: [t]}
equations:
  - c_t = c_xx - m
  - m' = -c(0, t)/2
conditions:
  - c_x(0, t) = 0
  - c(pi/2, t) = m
  - c(x, 0) = 1 + cos(x)
  - m(0) = 1
exact: {c: exp(-t)*(1 + cos(x)), m: exp(-t)}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
