/* One expression at many points, as a function of the state: each field is a stencil, and each integral a
 * weighted sum over a collocation of its own. */
#ifndef PINN_REFERENCE_COLLOCATION_H
#define PINN_REFERENCE_COLLOCATION_H

#include "reference/mesh.h"
#include "reference/sparse.h"

typedef struct collocation collocation;

/* The state at one value of the marching variable. Without a march, only `state` is read. */
typedef struct moment {
    double time;
    const double *state, *rate;
} moment;

/* What to add to a matrix: of_state*dF/dstate + of_rate*dF/drate, with columns from `offset`. */
typedef struct jacobian_request {
    double of_state, of_rate;
    int offset;
    bool is_narrow;
} jacobian_request;

/* points[row][variable] must outlive it. It lives in `owner`. */
pinn_status collocation_create(mesh *grid, expr e, int count, const double *points, arena *owner,
                               collocation **made, error *err);

/* Returns values[row], which last until the next call. */
const double *collocation_evaluate(collocation *rows, const moment *now, bool with_slopes);

/* These two use the last slopes that were evaluated. */
void collocation_add_row(const collocation *rows, int row, double factor, const jacobian_request *request,
                         sparse *matrix);
/* How far the row would move if each unknown changed by sizes[unknown] across the box. */
double collocation_sensitivity(const collocation *rows, int row, const double *sizes);

#endif
