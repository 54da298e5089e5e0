# The condition in time stands at the end, when the bond pays out.
description: The price of a zero-coupon bond under Vasicek's interest rate.
domain: {r: [-0.05, 0.15], t: [0, 10]}
unknowns: [P]
parameters: {a: 0.3, b: 0.04, sigma: 0.02}
define:
  B: (1 - exp(-a*(10 - t)))/a
  vasicek: exp((b - sigma^2/(2*a^2))*(B - 10 + t) - sigma^2*B^2/(4*a) - B*r)
equations:
  - P_t + a*(b - r)*P_r + sigma^2/2*P_rr = r*P
conditions:
  - P(r, 10) = 1
  - P = vasicek on boundary
exact:
  P: vasicek
