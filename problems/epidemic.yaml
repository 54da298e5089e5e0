# A system of ODEs whose contact rate drops on day 30. A time window ends exactly there.
description: An epidemic, and a lockdown that starts on day 30.
domain: {t: [0, 120]}
unknowns: [S, I, R]
parameters: {N: 1e6, gamma: 0.1}
define:
  infections: if(t < 30, 0.35, 0.14)*S*I/N
equations:
  - S' = -infections
  - I' = infections - gamma*I
  - R' = gamma*I
conditions:
  - S(0) = N - 100
  - I(0) = 100
  - R(0) = 0
