# Diffusion and growth together make a travelling front. There is no closed form for this start.
description: An advantageous gene spreads through a population.
domain: {x: [0, 1], t: [0, 1]}
unknowns: [u]
parameters: {D: 0.02, r: 5}
equations:
  - u_t = D*u_xx + r*u*(1 - u)
conditions:
  - u(x, 0) = cos(pi*x/2)^8/2
  - dn(u) = 0 on boundary
