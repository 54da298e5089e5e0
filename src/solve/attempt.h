/* One piece in the making: what it must satisfy, how much each demand weighs, and how well it does. */
#ifndef PINN_SOLVE_ATTEMPT_H
#define PINN_SOLVE_ATTEMPT_H

#include "solve/context.h"
#include "solve/survey.h"

typedef struct attempt {
    solve_context *context;
    arena memory;
    scene scene;
    piece live; /* its parameters are those last fetched from training; it has no tangent */
    demand_list demands;
    survey gauges, fields;
    double *sensitivities; /* [demand]: what its residual is divided by */
    double condition_weight, measurement_weight;
} attempt;

/* A set of parameters on fresh points. Both numbers are infinite if a value is not finite. */
typedef struct reading {
    double residual; /* as the verdict scales it, without the measurements */
    /* Ranks candidates, with training's weights. It takes the mean size of a residual and not its RMS, or
     * a few points at a kink would outvote the accuracy everywhere else. */
    double score;
} reading;

/* Copies `start`. `demands` is NULL for the scene's own. The attempt must stay where it is. */
pinn_status attempt_open(solve_context *context, const scene *where, const piece *start,
                         const demand_list *demands, attempt *made, error *err);
void attempt_close(attempt *target); /* takes {0} */

/* Finds the sensitivities at the live parameters. */
pinn_status attempt_weigh(attempt *target, error *err);
double attempt_demand_weight(const attempt *source, int d);
void attempt_apply_weights(const attempt *source, term_system *system);

pinn_status attempt_read(attempt *target, const double *parameters, const double *tangent, uint64_t round,
                         reading *taken, error *err);
/* What the verdict divides a demand's residual by, at the last reading. */
double attempt_judged_scale(const attempt *source, int demand_index);

/* Appends "`STATEMENT` is not finite at x = 1, t = 0". */
void attempt_name_fault(const attempt *source, int demand_index, const double *point, text *message);
/* The same for the last reading. Returns the statement, or -1 if all was finite. */
int attempt_find_fault(const attempt *source, text *message);

/* Whether a demand's points differ or matter in this variable. */
bool demand_locates(const demand *item, int variable_index);

#endif
