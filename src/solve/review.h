/* A look at training in progress: the network as it stands and polished, judged on fresh points. */
#ifndef PINN_SOLVE_REVIEW_H
#define PINN_SOLVE_REVIEW_H

#include "solve/trainer.h"

/* The best vectors of an attempt so far. Its reading is infinite until there are any. */
typedef struct candidate {
    size_t count;
    double *parameters, *tangent;
    bool has_tangent;
    reading reading;
} candidate;

bool candidate_create(size_t parameter_count, arena *owner, candidate *made);
/* The attempt's piece with these vectors. Nothing is copied. */
piece candidate_piece(const candidate *source, const attempt *subject);
void candidate_archive(candidate *target, archive *store);

/* Each takes the place of `best` if it is better. The first fetches the parameters for the second. */
pinn_status review_plain(trainer *source, candidate *best, reading *plain, error *err);
pinn_status review_polished(trainer *source, candidate *best, reading *polished, error *err);

#endif
