description: Growth over twelve decades.
domain: {t: [0, 60]}
unknowns: [y]
equations:
  - y' = y*(1 - y)
conditions:
  - y(0) = 1e-12
exact:
  y: 1/(1 + (1e12 - 1)*exp(-t))
