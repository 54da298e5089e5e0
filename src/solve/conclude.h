/* Examines an attempt's best piece, on many points that neither training nor any review has seen, and adds
 * it to an answer. All of this runs on the CPU, whichever device trained. */
#ifndef PINN_SOLVE_CONCLUDE_H
#define PINN_SOLVE_CONCLUDE_H

#include "solve/answer.h"
#include "solve/trainer.h"

/* A piece beyond either limit is left out. Each may be infinite. */
typedef struct admission {
    double most_slack;
    double most_unseen; /* of a residual that only its spots show; see spots.h */
} admission;

/* `target` holds the pieces of the earlier windows, if any. */
pinn_status conclude_attempt(trainer *source, const piece *best, admission limits, answer *target,
                             error *err);

#endif
