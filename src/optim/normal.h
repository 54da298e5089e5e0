/* The damped normal equations of an objective, at one parameter vector.
 *
 * A Jacobian of up to a few rows for each parameter is held whole. A taller one streams through in
 * chunks, so memory depends on the parameters alone. Each scalar's column is scaled to unit norm, and the
 * steps here are in those scaled units. */
#ifndef PINN_OPTIM_NORMAL_H
#define PINN_OPTIM_NORMAL_H

#include "optim/objective.h"

typedef struct normal_equations {
    objective *goal;
    bool is_held;
    bool is_dual;    /* fewer rows than parameters: factors JJ' in place of J'J */
    size_t capacity; /* rows of one chunk */
    size_t rows;     /* this rank's, if the Jacobian is held */
    size_t size;     /* of the factor */
    double *jacobian, *residuals, *gram, *factor, *gradient, *scratch;
    double trace, loss;
    double *losses;        /* host, [output] */
    double *column_scales; /* host, [scalar]; 0 holds a scalar at its limit */
    double *host_scratch;
} normal_equations;

/* The bytes that normal_create and a polish would need together. */
double normal_memory(size_t parameter_count, size_t row_count);

/* Failures show in the workspace's status. */
void normal_create(objective *goal, workspace *space, normal_equations *made);

/* Linearises over one span for each block. False if anything is not finite. */
bool normal_build(normal_equations *system, const span *spans, const double *parameters);
bool normal_factorise(normal_equations *system, double damping);

/* step = -inverse(J'J + damping)*J'*rows. NULL stands for the residuals, and is all that a streamed
 * Jacobian allows. */
void normal_solve(normal_equations *system, const double *rows, double *step);

/* moved = parameters + step, in true units and within the limits. */
void normal_move(normal_equations *system, const double *parameters, const double *step, double *moved);

#endif
