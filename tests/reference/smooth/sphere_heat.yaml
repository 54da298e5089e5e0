description: No condition at the singular centre.
domain: {r: [0, 1], t: [0, 0.3]}
unknowns: [u]
equations:
  - u_t = u_rr + 2*u_r/r
conditions:
  - u(r, 0) = sin(pi*r)/r
  - u(1, t) = 0
exact:
  u: exp(-pi^2*t)*sin(pi*r)/r
