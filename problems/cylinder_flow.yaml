# A region with a hole, and a condition on the hole's normal derivative.
description: Potential flow around a cylinder.
domain: {x: [-2, 2], y: [-1.5, 1.5]}
shapes:
  cylinder: {disk: {center: [0, 0], radius: 0.5}}
region: box - cylinder
unknowns: [phi]
define:
  far_field: x*(1 + 0.25/(x^2 + y^2))
  speed: sqrt(phi_x^2 + phi_y^2)
equations:
  - laplacian(phi) = 0
conditions:
  - dn(phi) = 0 on cylinder
  - phi = far_field on box
exact:
  phi: far_field
