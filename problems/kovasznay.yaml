# Three coupled unknowns. The pressure needs one value, since only its gradient appears.
description: Steady Navier-Stokes flow in the wake of a grid.
domain: {x: [-0.5, 1], y: [-0.5, 1.5]}
unknowns: [u, v, p]
parameters:
  Re: 40
  lambda: Re/2 - sqrt(Re^2/4 + 4*pi^2)
define:
  u_wake: 1 - exp(lambda*x)*cos(2*pi*y)
  v_wake: lambda/(2*pi)*exp(lambda*x)*sin(2*pi*y)
equations:
  - dot([u, v], grad(u)) + p_x = laplacian(u)/Re
  - dot([u, v], grad(v)) + p_y = laplacian(v)/Re
  - div([u, v]) = 0
conditions:
  - u = u_wake on boundary
  - v = v_wake on boundary
  - p(0, 0) = 0
exact: {u: u_wake, v: v_wake, p: (1 - exp(2*lambda*x))/2}
