/* The twin of a piece; see answer.h. */
#ifndef PINN_SOLVE_TWIN_H
#define PINN_SOLVE_TWIN_H

#include "solve/trainer.h"

bool twin_is_affordable(const piece *best);

/* Fills the twin's tangent, with NaN if the step is not finite, and covariance[scalar][scalar] for rows of
 * unit variance. `earlier` are the twins of the scene's finished pieces. */
pinn_status twin_find(trainer *source, const piece *best, double residual, const piece *earlier,
                      double *tangent, double *covariance, error *err);

#endif
