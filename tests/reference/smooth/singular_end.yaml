description: No condition at the centre of a sphere.
domain: {r: [0, 1]}
unknowns: [c]
equations:
  - c'' + 2*c'/r = 9*c
conditions:
  - c(1) = 1
exact:
  c: sinh(3*r)/(r*sinh(3))
