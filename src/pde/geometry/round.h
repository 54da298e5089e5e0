/* Circles and spheres from arithmetic and square roots alone. Those round alike on every device, which
 * the sine and the logarithm do not. */
#ifndef PINN_PDE_GEOMETRY_ROUND_H
#define PINN_PDE_GEOMETRY_ROUND_H

#include "expr/expr.h"

/* (1 - cos(pi*u))/2, for u in [0, 1]. */
expr round_crowd(expr_pool *pool, expr u);

/* How many uniform numbers make a direction in this many dimensions, 2 or more. */
int round_parameter_count(int dimension);

/* A unit vector that is uniform if the `uniforms` are. In two dimensions it turns once, from (-1, 0). In
 * three, its last component is 2*uniforms[0] - 1. `with_sines` asks for the library's sine and cosine,
 * which give tighter bounds over a range. */
void round_direction(expr_pool *pool, int dimension, const expr *uniforms, bool with_sines, expr *direction);

#endif
