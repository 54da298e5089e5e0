description: Variable limits, a nested integral, and a kernel that is singular at a limit.
domain: {t: [0, 1]}
unknowns: [u]
equations:
  - u' + integral(u(s)/sqrt(t - s), s in [0, t]) + integral(integral(u(r), r in [0, s]), s in [0, t])
    = 1 + 4/3*t^1.5 + t^3/6
conditions:
  - u(0) = 0
exact: {u: t}
network: {hidden: [6, 5]}
sampling: {points: 24, boundary_points: 12}
