description: Scherk's minimal surface over a pentagon.
domain: {x: [-1.2, 1.2], y: [-1.2, 1.2]}
shapes:
  frame: {polygon: [[-1.2, -1], [1, -1.2], [1.2, 0.4], [0, 1.2], [-0.5, 0.1]]}
region: frame
unknowns: [z]
equations:
  - div(grad(z)/sqrt(1 + dot(grad(z), grad(z)))) = 0
conditions:
  - z = ln(cos(y)/cos(x)) on boundary
exact: {z: ln(cos(y)/cos(x))}
