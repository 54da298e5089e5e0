description: Dirichlet, Neumann and Robin faces, and a mixed derivative.
domain: {x: [0, 1], y: [0, 2]}
unknowns: [u]
equations:
  - u_xx + u_xy/2 + u_yy = exp(x)*cos(y)/2
conditions:
  - u = sin(y) at x = 0
  - dn(u) + u = 2*exp(1)*sin(y) at x = 1
  - u_y = exp(x)*cos(y) on boundary where abs(n_y) > 0.5
exact:
  u: exp(x)*sin(y)
