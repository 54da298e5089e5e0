description: A steep front.
domain: {x: [0, 1], t: [0, 1]}
define: {f: 0.5 - 0.5*tanh(50*(x - 0.2 - t/2))}
unknowns: [u]
equations:
  - u_t + u*u_x = 0.005*u_xx
conditions:
  - u = f on boundary
  - u = f at t = 0
exact:
  u: f
