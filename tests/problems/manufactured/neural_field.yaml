description: Activity in a strip of cortex, where every point excites every other.
domain: {x: [0, 1], t: [0, 2]}
unknowns: [u]
equations:
  - u_t = -u + integral(exp(x*s)*u(s, t)^2, s in [0, 1]) - exp(-2*t)*(exp(x + 2) - 1)/(x + 2)
conditions:
  - u(x, 0) = exp(x)
exact: {u: exp(x - t)}
