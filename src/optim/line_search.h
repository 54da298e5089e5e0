/* A step length that meets the strong Wolfe conditions, by bracketing and cubic interpolation
 * (Nocedal and Wright, Numerical Optimization, section 3.5). */
#ifndef PINN_OPTIM_LINE_SEARCH_H
#define PINN_OPTIM_LINE_SEARCH_H

#include <stdbool.h>

typedef struct line_point {
    double length, value, slope;
} line_point;

typedef line_point line_function(void *context, double length);

/* `start` is at length 0 and slopes down. On success the last call of `function` was at `found`. A step
 * of `longest` needs only to lower the value enough. */
bool line_search(line_function *function, void *context, line_point start, double first_length,
                 double longest, line_point *found);

#endif
