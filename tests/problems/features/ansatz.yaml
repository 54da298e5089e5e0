description: Conditions and positivity built into the unknowns.
domain: {x: [0, 1]}
unknowns:
  u: {ansatz: x*(1 - x)*net}
  h: {ansatz: exp(net)}
equations:
  - u'' = -pi^2*sin(pi*x)
  - h' = -sqrt(h)
conditions:
  - h(0) = 4
exact: {u: sin(pi*x), h: (2 - x/2)^2}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
