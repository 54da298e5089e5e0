description: An integrand with a kink that moves with the point, and one that is not linear in an inner integral.
domain: {x: [0, 1]}
unknowns: [u]
equations:
  - u + integral(abs(x - s)*u(s), s in [0, 1]) = x + x^3/3 - x/2 + 1/3
conditions:
  - integral(integral(u(r), r in [0, s])^2, s in [0, x]) = x^5/20 at x = 1
exact: {u: x}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
