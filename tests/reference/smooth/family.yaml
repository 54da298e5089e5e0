description: A parameter with a range.
domain: {x: [0, 1]}
parameters:
  k: {range: [1, 2]}
unknowns: [u]
equations:
  - u_xx = k^2*u
conditions:
  - u = exp(k*x) on boundary
exact:
  u: exp(k*x)
