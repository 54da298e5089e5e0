description: A bright soliton in an optical fibre; the nonlinear Schrödinger equation in two real parts.
domain: {x: [-5, 5], t: [0, 1.5]}
unknowns: [a, b]
define:
  a0: sech(x - t)*cos(x)
  b0: sech(x - t)*sin(x)
equations:
  - a_t + b_xx/2 + (a^2 + b^2)*b = 0
  - b_t - a_xx/2 - (a^2 + b^2)*a = 0
conditions:
  - a = a0 at t = 0
  - b = b0 at t = 0
  - a = a0 on boundary
  - b = b0 on boundary
exact: {a: a0, b: b0}
