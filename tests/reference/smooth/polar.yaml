description: A disk in polar coordinates; periodic, and singular at the centre.
domain: {r: [0, 1], th: [0, 2*pi]}
periodic: [th]
unknowns: [u]
equations:
  - u_rr + u_r/r + u_thth/r^2 = 0
conditions:
  - u(1, th) = exp(cos(th))*cos(sin(th))
exact:
  u: exp(r*cos(th))*cos(r*sin(th))
