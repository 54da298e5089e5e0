description: A pulse that long steps would jump over.
domain: {t: [0, 100]}
unknowns: [y]
equations:
  - y' = exp(-((t - 61.3)/0.02)^2)
conditions:
  - y(0) = 1
exact:
  y: 1 + 0.01*sqrt(pi)*(1 + erf((t - 61.3)/0.02))
