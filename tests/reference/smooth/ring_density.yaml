description: A periodic density, fixed only by its integral.
domain: {x: [0, 2*pi]}
periodic: [x]
unknowns: [p]
equations:
  - d(2*sin(x)*p, x) + p_xx = 0
conditions:
  - integral(p, x) = 1
exact:
  p: exp(2*cos(x))/(2*pi*2.2795853023360673)
