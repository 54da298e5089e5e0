/* Parts of a statement that are too small for evenly spread points to find, such as a point source or a
 * brief pulse. Interval arithmetic on the statement's own formula shows where they can be. */
#ifndef PINN_SOLVE_SPOTS_H
#define PINN_SOLVE_SPOTS_H

#include "solve/attempt.h"

/* A demand's scaled residual in its spots. */
typedef struct spot_reading {
    /* Their part in the mean of its size. That never exceeds the true RMS, and is about the relative error
     * that leaving out such a source makes. */
    double mass;
    double worst;
    const double *worst_point; /* [variable]; NULL if there are no spots, as on a shape or in a table */
} spot_reading;

/* Scales as the attempt's last reading does. */
pinn_status spots_read(const attempt *subject, int demand_index, const piece *best, arena *owner,
                       spot_reading *taken, error *err);

#endif
