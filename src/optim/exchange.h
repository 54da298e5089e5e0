/* The points of Levenberg-Marquardt, which change between iterations so that the network cannot learn
 * them by heart. Points that the fit would not miss make way for new ones where the residual is large. */
#ifndef PINN_OPTIM_EXCHANGE_H
#define PINN_OPTIM_EXCHANGE_H

#include "optim/normal.h"

typedef struct exchange {
    objective *goal;
    uint64_t seed, round;
    span *spans;        /* [block]: the current points */
    uint64_t **indices; /* host, [block][point]; NULL where the span is a range */
    uint64_t **device_indices;
    bool is_adaptive; /* whether any block is */
    double *probes, *sketch, *rows;
    double *host_rows, *scores;
    struct ranked *ranking;
    size_t *vacancies;
} exchange;

/* Only a held Jacobian with rows to spare has adaptive points. Failures show in the workspace's status. */
void exchange_create(const normal_equations *system, uint64_t seed, workspace *space, exchange *made);

/* Uses the factor of the step that led to `parameters`. */
void exchange_points(exchange *state, normal_equations *system, const double *parameters);

/* A range of a block's indices that no exchange has drawn or will draw; `draw` picks one of many. */
uint64_t exchange_unused_index(uint64_t draw);

void exchange_archive(exchange *state, archive *store);

#endif
