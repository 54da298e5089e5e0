/* Reasons to doubt the values of an expression, which the numbers do not show. */
#ifndef PINN_API_DOUBTS_H
#define PINN_API_DOUBTS_H

#include "api/handles.h"

/* Warns if `e`, which the user wrote as `name`, reads an unknown outside the domain at any of the points, or
 * holds an integral that a finer rule changes at a sample of them. Call it after api_evaluate. */
pinn_status doubts_warn(pinn_context *context, pinn_model *trained, const point_table *points,
                        const char *name, expr e);

#endif
