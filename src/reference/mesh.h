/* One level of refinement: the axes, and where each unknown's values stand in the state vector. */
#ifndef PINN_REFERENCE_MESH_H
#define PINN_REFERENCE_MESH_H

#include "reference/axis.h"
#include "reference/budget.h"
#include "reference/scheme.h"

/* The nodes of one unknown, the last axis fastest. An axis that it does not span has no `lines` entry and
 * counts as one node. */
typedef struct patch {
    axis *lines[MAX_AXES];
    int counts[MAX_AXES];
    int size;
    int offset; /* of its first part in the state; the others follow */
} patch;

typedef struct mesh {
    const scheme *plan;
    budget *work;
    axis whole[MAX_AXES], inner[MAX_AXES];
    axis rule; /* on [0, 1], for integrals that follow no axis */
    patch *patches;
    int size; /* of all the parts of all the unknowns */
} mesh;

/* About `count` nodes along each axis. False without memory. `made` points into itself, so it cannot move. */
bool mesh_create(const scheme *plan, int count, budget *work, arena *owner, mesh *made);

/* A patch over some of the axes, with no place in the state. */
patch mesh_patch(mesh *grid, variable_set spans);

/* All V coordinates of a node. Those that the patch does not span are in mid-range. */
void mesh_node(const mesh *grid, const patch *nodes, int node, double *point);

/* One stencil for each axis, for derivatives orders[axis] at point[variable]. A narrow one is of low order.
 */
void mesh_stencils(const mesh *grid, const patch *nodes, const double *point, const int *orders,
                   bool is_narrow, stencil *found);

double mesh_interpolate(const mesh *grid, const double *state, int k, const double *point);

/* Whether the nodes, and steps of this length in the march, see the highs and lows of every formula in the
 * problem. Two levels that both miss a narrow pulse would agree on a wrong answer. */
typedef struct sight {
    bool in_space, in_march;
} sight;
pinn_status mesh_check_sight(const mesh *grid, double step, sight *seen, error *err);

/* Point i of a sequence that spreads evenly over the box. */
void spread_point(const problem *source, int i, double *point);

#endif
