description: A density in a plane.
domain: {x: [-9, 9], y: [-9, 9]}
unknowns: [p]
equations:
  - d((x + y)*p, x) + d((y - x)*p, y) + laplacian(p) = 0
conditions:
  - p = 0 on boundary
  - integral(p, x, y) = 1
exact:
  p: exp(-(x^2 + y^2)/2)/(2*pi)
