description: A source that switches on.
domain: {t: [0, 3]}
unknowns: [y]
equations:
  - y' + y = if(t < 1, 0, 1e6)
conditions:
  - y(0) = 0
exact:
  y: if(t < 1, 0, 1e6*(1 - exp(1 - t)))
