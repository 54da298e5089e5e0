description: Steady flow, with a pressure that one point fixes.
domain: {x: [-0.5, 1], y: [-0.5, 0.5]}
parameters: {k: 10 - sqrt(100 + 4*pi^2)}
unknowns: [u, v, p]
equations:
  - u*u_x + v*u_y + p_x = laplacian(u)/20
  - u*v_x + v*v_y + p_y = laplacian(v)/20
  - u_x + v_y = 0
conditions:
  - u = 1 - exp(k*x)*cos(2*pi*y) on boundary
  - v = k/(2*pi)*exp(k*x)*sin(2*pi*y) on boundary
  - p(0, 0) = 0
exact:
  u: 1 - exp(k*x)*cos(2*pi*y)
  v: k/(2*pi)*exp(k*x)*sin(2*pi*y)
  p: (1 - exp(2*k*x))/2
