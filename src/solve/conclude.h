/* Examines an attempt's best piece, on many points that neither training nor any review has seen, and adds
 * it to an answer. All of this runs on the CPU, whichever device trained. */
#ifndef PINN_SOLVE_CONCLUDE_H
#define PINN_SOLVE_CONCLUDE_H

#include "solve/answer.h"
#include "solve/trainer.h"

/* `target` holds the pieces of the earlier windows, if any. With `must_be_firm`, a piece with too much slack
 * is left out. */
pinn_status conclude_attempt(trainer *source, const piece *best, bool must_be_firm, answer *target,
                             error *err);

#endif
