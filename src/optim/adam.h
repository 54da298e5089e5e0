/* Adam on an objective. The steps themselves run inside the back end. */
#ifndef PINN_OPTIM_ADAM_H
#define PINN_OPTIM_ADAM_H

#include "optim/objective.h"

enum { ADAM_LONGEST_RUN = 512 };

typedef struct adam_options {
    uint64_t steps;
    double learning_rate, final_learning_rate, beta1, beta2;
    uint64_t batch; /* points of the largest block in each step, the others in proportion; 0 for all */
    bool is_fresh;  /* never comes back to a point, where a block has no end of them */
} adam_options;

typedef struct adam {
    workspace space;
    objective *goal;
    adam_options options;
    uint64_t step;
    double *parameters, *moments;
    double *earlier;     /* the parameters before the last run */
    span *spans;         /* [block]: the points of step 0 */
    adam_batch *batches; /* [block] */
    adam_plan *plan;
    double *losses; /* host, [step of the last run][output] */

    span *step_spans;
    double *gradient, *scratch; /* for a team, whose steps go through the host */
} adam;

/* Trains `parameters`, a device vector, in place. */
pinn_status adam_create(objective *goal, const adam_options *options, double *parameters, adam *made,
                        error *err);
void adam_free(adam *state); /* takes {0} */

/* Takes up to ADAM_LONGEST_RUN steps and waits once. Returns how many came before the first whose loss
 * is not finite. */
int adam_run(adam *state, int steps);

/* The next run takes the objective's weights afresh. */
void adam_reweigh(adam *state);

/* [block]: the points of a step, until the next call. */
const span *adam_points(adam *state, uint64_t step);

/* Reading must come before the first run. */
void adam_archive(adam *state, archive *store);

#endif
