/* The twin of a piece; see answer.h. */
#ifndef PINN_SOLVE_TWIN_H
#define PINN_SOLVE_TWIN_H

#include "solve/trainer.h"

bool twin_is_affordable(const piece *best);
/* The operations that it takes, as the budget would count them; 0 if it is not affordable. */
double twin_work(const piece *best);
/* The density that a second look can afford; 1 if there is nothing to gain. */
double twin_closer_density(const piece *best);

enum { TWIN_PROBES = 3 };

/* Tangents of the same network as `best`, and what else the same factorisation shows. The caller provides
 * the arrays. Where the step is not finite, the twin's tangent is NaN. */
typedef struct twin {
    double density; /* given: the number of points, over the usual number */
    double *tangent;
    /* Answers that satisfy the statements about as well as `best` does. If they lie far from it, a small
     * residual proves nothing, even if the twin happens to agree. */
    double *probes[TWIN_PROBES];
    double *covariance; /* [scalar][scalar], for rows of unit variance */
} twin;

/* `earlier` are the twins of the scene's finished pieces. */
pinn_status twin_find(trainer *source, const piece *best, double residual, const piece *earlier,
                      const twin *found, error *err);

#endif
