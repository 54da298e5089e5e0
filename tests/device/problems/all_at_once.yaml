description: >
  Has no meaning. It takes a back end down as many paths as one small file can: two networks, one with two
  outputs, a mixed third derivative, a shifted argument, an integral, a learned parameter and refused points.
domain: {x: [0.2, 1.3], t: [0, 0.9]}
unknowns: {u: [x, t], v: [x, t], k: [x]}
parameters:
  nu: 0.11
  rate: {guess: 0.7}
equations:
  - u_t + u*v_x = nu*u_xx + rate*integral(rate*v(x, s)*exp(s - t), s in [0, t])
  - v_t + k*u_xxt = sin(u(x, t/2))
conditions:
  - u(x, 0) = sin(3*x)
  - v(x, 0) = k
  - k = 1.5 where x < 0.8
