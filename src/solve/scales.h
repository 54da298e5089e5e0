/* The offset and the scale of each unknown, so that its network works with numbers near one whatever
 * the user's units. */
#ifndef PINN_SOLVE_SCALES_H
#define PINN_SOLVE_SCALES_H

#include "solve/context.h"
#include "solve/survey.h"

/* Sets the fields of `live`. known[unknown] is what a guess or an earlier answer says of each, or has a
 * mean of NaN. The rest comes from the statements. */
pinn_status scales_choose(solve_context *context, const scene *where, const spread *known, piece *live,
                          error *err);

/* Multiplies every network's last layer; by zero, each unknown becomes its offset. */
void scale_last_layers(const piece *live, double factor, double *parameters);

#endif
