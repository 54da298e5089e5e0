description: Derivatives in one fixed combination, beside one that stands alone.
domain: {x: [-1, 2], t: [0, 0.5]}
unknowns: [u]
equations:
  - u_t + u*u_x = 0.1*u_xx
conditions:
  - u(x, 0) = x
  - u = x/(1 + t) on boundary
exact: {u: x/(1 + t)}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
