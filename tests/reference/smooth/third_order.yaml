description: Two conditions at the far end.
domain: {x: [0, 2]}
unknowns: [f]
equations:
  - f''' + f*f'' = exp(x) + exp(2*x)
conditions:
  - f(0) = 1
  - f(2) = exp(2)
  - f'(2) = exp(2)
exact:
  f: exp(x)
