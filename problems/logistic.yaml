# A population that starts small. Staying near zero would give a tiny loss and a wrong answer.
description: Logistic growth to a carrying capacity.
domain: {t: [0, 120]}
unknowns: [N]
parameters: {r: 0.5, K: 40}
equations:
  - N' = r*N*(1 - N/K)
conditions:
  - N(0) = 0.2
exact:
  N: K/(1 + (K/0.2 - 1)*exp(-r*t))
