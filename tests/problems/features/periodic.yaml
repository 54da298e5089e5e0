description: A periodic input, with a third derivative.
domain: {x: [0, 2*pi], t: [0, 1]}
periodic: [x]
unknowns: [u]
equations:
  - u_t + u_xxx = 0
conditions:
  - u(x, 0) = sin(x)
exact: {u: sin(x + t)}
network: {hidden: [6, 5], activation: swish}
sampling: {points: 24, boundary_points: 12}
