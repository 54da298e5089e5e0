/* Finished pieces, with the evidence on which the verdict rests. */
#ifndef PINN_SOLVE_ANSWER_H
#define PINN_SOLVE_ANSWER_H

#include "solve/attempt.h"

typedef struct statement_tally {
    double squares; /* the mean of the squared scaled residual */
    double scale, worst;
    double smoothness; /* of a misfit: its RMS over that of noise as rough as it; 1 for noise */
} statement_tally;

/* Sums over the pieces, each weighted by its share of the time. */
typedef struct field_tally {
    double share, mean, variance;
    double change;  /* the mean square of the difference from the twin */
    double assumed; /* the mean square of the scale that training assumed */
} field_tally;

/* What an unknown's error is measured against. */
double field_tally_size(field_tally field);

/* Slack is a bound for the worst case, far above a usual error, so its limit is far above the error's. */
#define ANSWER_MOST_SLACK 0.1

/* A piece's twin is the same network after one more Gauss-Newton step on other points, started from the
 * twin of the piece before. Their difference estimates the error, with what earlier windows hand on. */
typedef struct answer {
    arena memory;
    const problem *problem;
    int piece_count;
    piece *pieces, *twins;
    size_t piece_capacity, twin_capacity;
    bool lacks_twin;
    double slack;         /* how far, relative to its size, a piece can stray without a larger residual */
    double magnification; /* slack over residual; 0 where the problem is not judged by it */
    statement_tally *statements;
    double *worst_points; /* [statement][variable] */
    field_tally *fields;
    double *covariance; /* [learned][learned], in the user's units; NaN if unknown */
} answer;

pinn_status answer_create(const problem *source, answer *made, error *err);
void answer_free(answer *target); /* takes {0} */

/* Appends copies. `twin` may be NULL. */
pinn_status answer_add_piece(answer *target, const piece *added, const piece *twin, error *err);

bool answer_is_complete(const answer *source); /* whether it reaches the end of time */
double answer_residual(const answer *source);
double answer_estimate(const answer *source); /* of the worst unknown's relative error, or NaN */

typedef enum judgement {
    JUDGED_RIGHT,
    JUDGED_INCOMPLETE,
    JUDGED_LARGE_RESIDUAL,
    JUDGED_LOOSE,      /* other answers have as small a residual */
    JUDGED_DELICATE,   /* the problem magnifies a residual too much for a network to measure */
    JUDGED_LARGE_ERROR /* the residual is small, and yet the error is not */
} judgement;

judgement answer_judge(const answer *source);
double answer_residual_limit(const problem *source);
bool answer_is_better(const answer *first, const answer *second);
/* Two close answers to one problem each bound its magnification from below, so both take the larger. */
void answer_share_magnification(answer *first, answer *second);

void answer_archive(answer *target, archive *store);

#endif
