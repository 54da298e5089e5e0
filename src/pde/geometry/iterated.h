/* Nodes for an integral over the part of the unit cube where a condition holds. Each axis in turn is cut
 * wherever what lies further in changes its form, so every stretch has a smooth integrand. */
#ifndef PINN_PDE_GEOMETRY_ITERATED_H
#define PINN_PDE_GEOMETRY_ITERATED_H

#include "base/memory.h"
#include "expr/jumps.h"

enum { ITERATED_MAX_AXES = 8 };

typedef struct iterated_axis {
    expr parameter;
    double node_count; /* for a stretch of length 1; a shorter one gets fewer, ... */
    double fewest;     /* ... down to this */
    bool crowds_ends;  /* the integrand may vary fast near the cuts */
} iterated_axis;

/* Takes a node: the parameters in the order of the axes, and its weight. False ends the work. */
typedef bool node_sink(void *context, const double *parameters, double weight);

typedef struct iterated_task {
    int axis_count;
    iterated_axis axes[ITERATED_MAX_AXES]; /* the outermost first */
    expr condition;
    const jump_list *jumps; /* of the condition and the integrand, in the parameters */
    /* More cuts for the innermost axis. Nothing jumps at them, so they leave the other axes alone. */
    jump_list helpful_cuts;
    node_sink *sink;
    void *context;
} iterated_task;

pinn_status iterated_nodes(expr_pool *pool, const iterated_task *task, arena *scratch, error *err);

/* The jumps of the integral of something with the `inner` jumps over one variable, in the other variables:
 * where two jumps meet, where one turns back, and with `has_ends`, where one leaves [0, 1]. Returns whether
 * the integral may behave like a square root there. */
bool jumps_project(expr_pool *pool, const jump_list *inner, expr variable, bool has_ends, arena *scratch,
                   jump_list *outer);

#endif
