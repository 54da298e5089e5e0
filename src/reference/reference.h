/* The classical solution of a checked problem, by SUNDIALS. It shares nothing with the networks. */
#ifndef PINN_REFERENCE_REFERENCE_H
#define PINN_REFERENCE_REFERENCE_H

#include "pde/problem.h"

typedef struct reference_report {
    char solver[160]; /* the integrator and the discretisation, in words */
    double error;     /* its estimate of its own relative L2 error, for the worst unknown */
} reference_report;

/* Fills values[point][unknown] at points[point][variable]. PINN_NO_REFERENCE, with the reason, for a
 * problem of another kind or one on which refinement does not converge. */
pinn_status reference_solve(problem *source, size_t point_count, const double *points, double *values,
                            reference_report *report, error *err);

#endif
