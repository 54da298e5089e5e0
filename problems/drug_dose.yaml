# Two rates are learned from noisy measurements, and reported with their standard errors.
# The measurements are synthetic: ka = 1.1 and ke = 0.25, with Gaussian noise of 0.03 mg/l.
description: Absorption and elimination rates of a drug, from its level in the blood.
domain: {t: [0, 12]}
unknowns: [gut, blood]
parameters:
  ka: {guess: 2, min: 0}
  ke: {guess: 0.1, min: 0}
equations:
  - gut' = -ka*gut
  - blood' = ka*gut - ke*blood
conditions:
  - gut(0) = 5
  - blood(0) = 0
data:
  - file: drug_dose.csv
