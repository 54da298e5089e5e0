/* One solution of the problem, at one resolution. */
#ifndef PINN_REFERENCE_LEVEL_H
#define PINN_REFERENCE_LEVEL_H

#include "reference/inquiry.h"
#include "reference/newton.h"

typedef enum integrator { INTEGRATOR_IDA, INTEGRATOR_RADAU } integrator;

typedef struct level_settings {
    int count;                   /* of nodes along an axis */
    double tolerance, most_step; /* of a march */
    integrator method;           /* a march that IDA cannot finish changes it */
} level_settings;

typedef struct level {
    arena memory;
    SUNContext context;
    level_settings settings;
    mesh grid;
    discrete system;
    double *state;  /* the solution, or the latest state of a march */
    double *peaks;  /* [part]: its largest magnitude */
    double *values; /* [point][unknown] */
    double noise;   /* that rounding leaves, relative */
    misfit worst;
    bool is_too_coarse; /* why it failed, if it did */
} level;

/* Solves `target`, which has its context and settings and is otherwise zero. `coarser` is an earlier level,
 * or NULL. Free the level's memory whatever happens. */
pinn_status level_solve(level *target, const scheme *plan, budget *work, const level *coarser,
                        const inquiry *asked, error *err);

/* Its two cases. Each takes a level with its system made and its arrays zero. */
pinn_status level_solve_steady(level *target, const level *coarser, const inquiry *asked, error *err);
pinn_status level_march(level *target, const level *coarser, const inquiry *asked, error *err);

/* For those two. */
#define ROUNDING 1e-12 /* relative to the largest unknown */
double peak_of(int count, const double *values);
void level_answer(level *target, const inquiry *asked, size_t point, const double *state);
/* Solves a DISCRETE_START system into `state`, from the guesses and `otherwise`. */
pinn_status level_solve_start(level *target, const discrete *start, double otherwise, double *state,
                              error *err);

#endif
