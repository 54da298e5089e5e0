/* KINSOL on a discrete system: a steady one, or all the stages of one implicit step. */
#ifndef PINN_REFERENCE_NEWTON_H
#define PINN_REFERENCE_NEWTON_H

#include "reference/linear.h"

enum { MAX_STAGES = 6 };

typedef struct newton newton;

/* How close the first iterate is. */
typedef enum newton_start {
    NEWTON_FAR,
    NEWTON_NEAR, /* one Jacobian should last */
    NEWTON_NEXT  /* so should that of the last solve, which had the same coupling */
} newton_start;

/* F(times[i], stage i, rate i) = target, with rate i the sum of coupling[i][j]*(stage j - base). */
typedef struct newton_task {
    newton_start start;
    double times[MAX_STAGES], coupling[MAX_STAGES * MAX_STAGES];
    const double *base, *target; /* each NULL for zero */
    double accuracy;             /* relative; 0 for all that rounding allows */
    double noise;                /* set to the relative size of the last correction */
} newton_task;

/* `err` receives every later failure too. Free it even if this fails. */
pinn_status newton_create(const discrete *system, int stage_count, SUNContext context, newton **made,
                          error *err);
void newton_free(newton *solver);

/* Improves stages[stage][entry] in place. A failure leaves anything there. */
pinn_status newton_solve(newton *solver, newton_task *task, double *stages);

#endif
