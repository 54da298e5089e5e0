domain: {x: [0, 1], y: [0, 1]}
shapes:
  a: {polygon: [[5, 0], [1, 1], [0, 9]]}
  b: {box: {min: [0, 0], max: [5.2, 0.2]}}
region: box & a - b
unknowns: [u]
equations:
  - div(if(x < 0.5, 1, 2)*grad(u)) = 0
conditions:
  - dn(u) = 0 on a where n_y > 0
