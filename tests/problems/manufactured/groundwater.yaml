description: An unconfined aquifer of kilometres around a pumped well; the head enters its own conductivity.
domain: {x: [-800, 1200], y: [-600, 600]}
shapes:
  well: {disk: {center: [0, 0], radius: 100}}
region: box - well
unknowns: [h]
parameters: {K: 3e-4}
define:
  h0: sqrt(400 + 30*ln((x^2 + y^2)/1e4) + 0.05*x)
equations:
  - div(K*h*grad(h)) = 0
conditions:
  - h = h0 on box
  - K*h*dn(h) = K*h0*dn(h0) on well
exact: {h: h0}
