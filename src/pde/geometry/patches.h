/* The space part of a set, as patches: maps of the unit cube that keep the measure, each with a condition
 * that says which of its points belong. No point belongs to two patches. */
#ifndef PINN_PDE_GEOMETRY_PATCHES_H
#define PINN_PDE_GEOMETRY_PATCHES_H

#include "pde/geometry/shapes.h"

typedef struct patch {
    int shape;           /* the primitive that it comes from */
    int parameter_count; /* it reads this many of the first parameters */
    bool is_flat;
    double measure;
    /* [space axis], twice: the point, and the normal that points out of the primitive; in parameters. */
    const expr *point;
    /* In the variables of that point and normal: whether it belongs, and the 1 or -1 that makes the normal
     * point out of the region. */
    expr belongs, turn;
} patch;

typedef struct patch_options {
    bool with_sines;    /* see round_direction */
    bool keeps_to_axes; /* the interior is one patch, with a parameter for each free axis */
    bool includes_ends; /* that patch spans the domain, and points on the region's boundary belong */
} patch_options;

typedef struct patchwork {
    int patch_count;
    patch *patches;
    int parameter_count; /* the most that a patch reads */
    expr *parameters;    /* fresh variables */
    int dimension;
} patchwork;

pinn_status patchwork_make(const drawing *work, const point_set *set, patch_options options, patchwork *made,
                           error *err);

/* The same for a boundary, into a patchwork that has its parameters and no patches yet. */
void patchwork_add_boundary(const drawing *work, int boundary, patch_options options, patchwork *made);

/* `e`, which reads the outward normal of the region, in the normal of the patch's primitive. */
expr patch_turn_normal(const drawing *work, const patch *part, expr e);
/* `e`, which reads a point and the normal of the patch's primitive, in the patch's parameters. */
expr patch_pull_back(const drawing *work, const patch *part, expr e);

/* lower + (upper - lower)*u. With `reaches_ends` it is exactly `upper` at u = 1. */
expr patch_span(expr_pool *pool, interval range, expr u, bool reaches_ends);
double unit_ball_volume(int dimension);

#endif
