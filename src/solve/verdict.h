/* The figures and the words with which a solve ends. */
#ifndef PINN_SOLVE_VERDICT_H
#define PINN_SOLVE_VERDICT_H

#include "solve/recipe.h"

/* Fills all of `result` but its time. */
pinn_status verdict_write(recipe *course, const answer *given, solve_result *result, error *err);

#endif
