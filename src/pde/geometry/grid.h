/* How many nodes a grid has along each axis. */
#ifndef PINN_PDE_GEOMETRY_GRID_H
#define PINN_PDE_GEOMETRY_GRID_H

#include "pde/geometry/geometry.h"

typedef struct grid_side {
    double length;        /* of one repeat */
    uint64_t repeats;     /* how many pieces lie end to end along the axis */
    uint64_t fixed_count; /* if not 0, the number of nodes whatever the choice */
    bool is_closed;       /* the axis ends where it began, so it has no node at its end */
} grid_side;

/* Makes the sampler a grid, and sets the distinct count. `share` of the nodes are expected in the set. */
pinn_status grid_lay_out(const sampling_choice *choice, const grid_side *sides, double share, arena *owner,
                         placement *placed, error *err);

/* Sets the accepted share, and whether any node is left: by counting, unless the grid is huge. */
pinn_status grid_count_accepted(double estimate, placement *placed, error *err);

#endif
