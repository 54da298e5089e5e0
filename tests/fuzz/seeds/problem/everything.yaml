name: everything
description: >
  Every part of the language,
  in one file.
domain: {x: &unit [0, L], y: *unit, t: [0, 2]}
periodic: [y]
parameters: {L: 1, k: 0.1*L, D: {guess: 1, min: 0}, eps: {range: [0.1, 1]}}
unknowns:
  u: {ansatz: exp(net), scale: 2}
  m: {of: [t], guess: 1 + t}
define:
  flux: -k*grad(u)
  heat: if(x < 0.5, x, 0.5)*u
shapes:
  hole: {disk: {center: [0.5, 0.5], radius: 0.1}}
region: box - hole
equations:
  - u_t + div(flux) = eps*d(heat, x) - D*(u - 1)
  - m' = integral(dn(u) on hole) - integral(m(s/2), s in [0, t])
conditions:
  - u(x, y, 0) = 1
  - {name: wall, equation: u = 1 on box where y < 1, weight: 2}
  - "m(0) = 1"
data: [{file: d.csv}]
exact: {u: 1}
network: {hidden: [8, 8], activation: tanh, fourier: {features: 4, scale: 2}}
sampling: {method: sobol, points: 1e3}
training:
  - &adam {optimizer: adam, steps: 10, learning_rate: 0.01}
  - {<<: *adam, steps: 5}
tolerance: 1e-6
seed: 2
