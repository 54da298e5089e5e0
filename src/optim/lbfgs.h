/* Limited-memory BFGS on fixed points, for networks too large for normal equations. */
#ifndef PINN_OPTIM_LBFGS_H
#define PINN_OPTIM_LBFGS_H

#include "optim/objective.h"
#include "optim/outcome.h"

enum { LBFGS_MEMORY = 30 };

typedef struct lbfgs {
    workspace space;
    objective *goal;
    span *spans;
    double *parameters, *gradient, *direction, *trial, *trial_gradient, *scratch;
    double *steps, *changes;         /* [pair][parameter]: of the parameters, and of the gradient */
    double curvatures[LBFGS_MEMORY]; /* step . change */
    int pair_count, newest;
    bool has_gradient;
    double loss;
    double *losses, *trial_losses; /* host, [output] */
    double *scalars;               /* host: the scalars, then their direction */
} lbfgs;

/* Trains `parameters`, a device vector, in place. */
pinn_status lbfgs_create(objective *goal, double *parameters, lbfgs *made, error *err);
void lbfgs_free(lbfgs *state); /* takes {0} */
step_outcome lbfgs_step(lbfgs *state);
/* Forgets the gradient and the curvature, after the objective's weights have changed. */
void lbfgs_reweigh(lbfgs *state);
void lbfgs_archive(lbfgs *state, archive *store);

#endif
