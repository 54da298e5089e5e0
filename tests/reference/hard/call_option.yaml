description: A payoff with a kink, so convergence is slow.
domain: {S: [0, 400], t: [0, 1]}
define: {m: log(S/100), w: 0.2*sqrt(1 - t)}
unknowns: [V]
equations:
  - V_t + 0.02*S^2*V_SS = 0
conditions:
  - V(S, 1) = max(S - 100, 0)
  - V(0, t) = 0
  - V(400, t) = 300
exact:
  V: S*erfc(-(m + w^2/2)/w/sqrt(2))/2 - 50*erfc(-(m - w^2/2)/w/sqrt(2))
