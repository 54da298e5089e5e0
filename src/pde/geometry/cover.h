/* Finds the part of the unit cube where a condition holds, however small it is. */
#ifndef PINN_PDE_GEOMETRY_COVER_H
#define PINN_PDE_GEOMETRY_COVER_H

#include "expr/interval.h"

enum { COVER_MAX_CELLS = 128 };

typedef struct cover_cell {
    interval *box; /* [axis] */
    double volume;
    double share; /* of the cell where the condition holds, estimated */
    bool is_full; /* it certainly holds in all of it */
} cover_cell;

typedef struct cover_effort {
    int cell_count; /* at most this many, up to COVER_MAX_CELLS */
    double work;    /* no cell is split after about this many instructions */
    bool insists;   /* probe long before giving up */
} cover_effort;

/* Cells that do not overlap, and that hold every point where the program's first output is not zero. There
 * are none if no such point was found. Returns their number. Memory comes from `scratch`, which tells of
 * a failure. */
int cover_find(const program *condition, int dimension, cover_effort effort, arena *scratch,
               cover_cell *cells);

#endif
