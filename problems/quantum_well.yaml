# An eigenvalue is a learned parameter. The guesses pick the first excited state.
description: A bound state of the quantum harmonic oscillator.
domain: {x: [-7, 7]}
unknowns:
  psi: {guess: x*exp(-x^2/3)}
parameters:
  E: {guess: 1.2}           # exactly 3/2
equations:
  - -psi''/2 + x^2/2*psi = E*psi
conditions:
  - psi = 0 on boundary
  - integral(psi^2, x) = 1
exact:
  psi: sqrt(2)/pi^0.25*x*exp(-x^2/2)
