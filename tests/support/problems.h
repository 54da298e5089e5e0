/* Small problems that train in a moment, for the tests of the API and the command. */
#ifndef PINN_TESTS_PROBLEMS_H
#define PINN_TESTS_PROBLEMS_H

/* y = exp(-k*t) */
#define DECAY                                                                                                \
    "name: decay\n"                                                                                          \
    "domain: {t: [0, 1]}\n"                                                                                  \
    "unknowns: y\n"                                                                                          \
    "parameters: {k: 1.5}\n"                                                                                 \
    "equations:\n"                                                                                           \
    "  - y' = -k*y\n"                                                                                        \
    "conditions:\n"                                                                                          \
    "  - y(0) = 1\n"                                                                                         \
    "exact: {y: exp(-k*t)}\n"                                                                                \
    "network: {hidden: [8]}\n"

/* The ansatz leaves the network no say, so T = x^2*t whatever the training does. */
#define KNOWN_FIELD                                                                                          \
    "domain: {x: [0, 2], t: [0, 1]}\n"                                                                       \
    "unknowns:\n"                                                                                            \
    "  T: {ansatz: x^2*t + 1e-200*net}\n"                                                                    \
    "  w: {of: [t]}\n"                                                                                       \
    "equations:\n"                                                                                           \
    "  - T + w = x^2*t\n"                                                                                    \
    "network: {hidden: [3]}\n"                                                                               \
    "sampling: {points: 16}\n"                                                                               \
    "training: [{optimizer: adam, steps: 1}]\n"

/* Adam alone, for so many steps, on enough points for several threads or ranks to share. */
#define ROD(steps)                                                                                           \
    "name: rod\n"                                                                                            \
    "domain: {x: [0, 1], t: [0, 1]}\n"                                                                       \
    "unknowns: u\n"                                                                                          \
    "equations:\n"                                                                                           \
    "  - u_t = 0.1*u_xx\n"                                                                                   \
    "conditions:\n"                                                                                          \
    "  - u(x, 0) = sin(pi*x)\n"                                                                              \
    "  - u = 0 on boundary\n"                                                                                \
    "network: {hidden: [6, 6]}\n"                                                                            \
    "sampling: {points: 1001, boundary_points: 50}\n"                                                        \
    "training: [{optimizer: adam, steps: " #steps ", learning_rate: 0.01}]\n"

#endif
