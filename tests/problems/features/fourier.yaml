description: Fourier features of a periodic and a plain input; the periodic faces are no boundary.
domain: {x: [0, 2*pi], y: [0, 1]}
periodic: [x]
unknowns: [u]
equations:
  - laplacian(u) = 0
conditions:
  - u = cos(x)*exp(y) on boundary
exact: {u: cos(x)*exp(y)}
network: {hidden: [6, 5], activation: sigmoid, fourier: {features: 3, scale: 1}}
sampling: {points: 24, boundary_points: 12}
