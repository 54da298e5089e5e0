/* Quadrature over a region or a boundary. In up to three dimensions it is cut along every edge and jump and
 * converges like Gauss's rule. In more, so does a box; other sets get Sobol points. */
#ifndef PINN_PDE_GEOMETRY_CUBATURE_H
#define PINN_PDE_GEOMETRY_CUBATURE_H

#include "pde/problem.h"

enum { CUBATURE_MAX_NODES = 1 << 21 };

typedef struct cubature_request {
    const point_set *set;
    expr integrand;    /* in the pool that is passed along; only its jumps matter */
    const expr *point; /* its variables for the space coordinates, then for the normal */
    int node_count;    /* along an axis that crosses the whole region; 0 asks for Sobol points */
    int fewest;        /* along any stretch */
    int sobol_count;
} cubature_request;

int cubature_dimension(const problem *source, const point_set *set);

/* Each row is the space coordinates, the normal, and the weight. `pool` is not the problem's. */
pinn_status cubature_build(problem *source, expr_pool *pool, const cubature_request *request, arena *owner,
                           term_table *nodes, error *err);

#endif
