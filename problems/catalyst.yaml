# A parameter with a range is one more input, so one model holds the whole family of solutions.
description: A reactant diffuses into a spherical catalyst pellet, for every Thiele modulus from 1 to 8.
domain: {r: [0, 1]}
unknowns: [c]
parameters:
  phi: {range: [1, 8]}
equations:
  - r*c_rr + 2*c_r = phi^2*r*c
conditions:
  - c_r = 0 at r = 0
  - c = 1 at r = 1
exact:
  c: sinh(phi*r)/(r*sinh(phi))
