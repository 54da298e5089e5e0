/* Overrides of the recipe's constants from the environment, for tuning. */
#ifndef PINN_SOLVE_KNOB_H
#define PINN_SOLVE_KNOB_H

#include <stdio.h>
#include <stdlib.h>

#define KNOB(name, value) (getenv("K_" name) ? atof(getenv("K_" name)) : (double)(value))
#define TRACE(...) (getenv("K_TRACE") ? (void)fprintf(stderr, __VA_ARGS__) : (void)0)

#endif
