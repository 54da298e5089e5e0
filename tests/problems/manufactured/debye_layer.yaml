description: The Poisson-Boltzmann potential in a salt solution, within nanometres of a charged wall.
domain: {x: [0, 3e-8]}
unknowns: [phi]
parameters: {V: 0.0257, debye: 1e-9, wall: 0.12}
define:
  g: tanh(wall/(4*V))*exp(-x/debye)
  gouy: 2*V*ln((1 + g)/(1 - g))
equations:
  - phi'' = V/debye^2*sinh(phi/V)
conditions:
  - phi(0) = wall
  - phi(3e-8) = 0
exact: {phi: gouy}
