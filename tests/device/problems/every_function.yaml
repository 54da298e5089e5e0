description: Has no meaning. It applies every function to the unknown, so that each is differentiated too.
domain: {x: [0.1, 1.1], y: [-1, 1]}
unknowns: [u]
define: {w: tanh(u)/2}
equations:
  - u_xxy + sin(u) + cos(u) + tan(w) + asin(w) + acos(w)/3 + atan(u) + atan2(u, x) = sinh(w) + cosh(w) + sech(u)
  - exp(w) + log(1 + w) + log10(2 + w) + sqrt(1 + w) + (1 + w)^x + x^w + erf(u) + erfc(2*u) = abs(u_y)
  - sign(y)*u + floor(3*x)*u + min(u, y) + max(u_x, y) = if(y <= 0 and not x < 0.5 or y > 0.7, u*sqrt(abs(y)), u/x)
  - if(y > 0, u*log(y), u) = 1
conditions:
  - u = 1 on boundary
network: {hidden: [6, 5], activation: swish}
