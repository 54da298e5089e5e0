domain: {t: [0, 2]}
unknowns: [θ, speed]
parameters: {ω: 2*half, half: 1}
equations:
  - θ' = speed
  - speed' = −ω**2·θ
conditions:
  - θ(0) = 1
  - speed(0) = 0
network: {hidden: [16, 16], activation: sin}
sampling: {points: 128}
training:
  - {optimizer: adam, steps: 10000, learning_rate: 0.01, final_learning_rate: 1e-5}
