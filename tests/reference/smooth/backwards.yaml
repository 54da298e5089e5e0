description: A condition at the final time, and none at the degenerate end.
domain: {S: [0, 50], t: [0, 1]}
unknowns: [V]
equations:
  - V_t + 0.02*S^2*V_SS + 0.05*S*V_S - 0.05*V = 0
conditions:
  - V(S, 1) = S^3
  - V(50, t) = 125000*exp(0.22*(1 - t))
exact:
  V: S^3*exp(0.22*(1 - t))
