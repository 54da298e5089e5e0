/* The nodes along one variable, and polynomial differences on them: Chebyshev points between two ends, and
 * even spacing round a period. */
#ifndef PINN_REFERENCE_AXIS_H
#define PINN_REFERENCE_AXIS_H

#include "reference/clause.h"

enum { AXIS_MAX_WIDTH = 128 };

typedef struct axis {
    int count;
    int width;     /* of a stencil. All the nodes of a bounded axis make it spectral. */
    int lean;      /* nodes by which the stencil of a first derivative moves, to lie upwind */
    double period; /* 0 between two ends */
    double *nodes;
    /* The window of nodes last used, with the reciprocal denominators of its Lagrange polynomials. */
    int window_start, window_width;
    double denominators[AXIS_MAX_WIDTH];
} axis;

typedef struct stencil {
    int count, nearest; /* `nearest` is a node */
    int nodes[AXIS_MAX_WIDTH];
    double weights[AXIS_MAX_WIDTH];
} stencil;

/* False without memory. */
bool axis_create(const variable *range, int count, int width, arena *owner, axis *made);
axis axis_without_ends(const axis *whole);

/* The weights of a derivative at x, from `width` nodes about it. Order 0 interpolates. */
void axis_stencil(axis *line, double x, int order, int width, stencil *found);

/* The node nearest to x, moved by a share of the gap to the next. The ends of a bounded axis stay. */
double axis_snap(const axis *line, double x, double share);

/* Chebyshev point i of `count`, from 0 to 1. */
double chebyshev_share(int i, int count);

/* Weights that integrate over the axis from its nodes, and add up to 1. */
void axis_quadrature(const axis *line, double *weights);

#endif
