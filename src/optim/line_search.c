#include "optim/line_search.h"

#include <math.h>

static const double DECREASE = 1e-4, CURVATURE = 0.9;
enum { MOST_TRIALS = 30 };

/* The minimum of the cubic through both points, kept away from the ends of the bracket. */
static double interpolate(line_point a, line_point b) {
    double width = b.length - a.length;
    double d1 = a.slope + b.slope - 3 * (b.value - a.value) / width;
    double d2 = copysign(sqrt(d1 * d1 - a.slope * b.slope), width);
    double share = 1 - (b.slope + d2 - d1) / (b.slope - a.slope + 2 * d2);
    return a.length + width * (isfinite(share) ? fmin(fmax(share, 0.1), 0.9) : 0.5);
}

bool line_search(line_function *function, void *context, line_point start, double first_length,
                 double longest, line_point *found) {
    line_point low = start, high = start;
    bool is_bracketed = false;
    double length = fmin(first_length, longest);
    for (int trial = 0; trial < MOST_TRIALS; trial++) {
        line_point point = function(context, length);
        bool is_lower = point.value <= start.value + DECREASE * length * start.slope &&
                        point.value < low.value && isfinite(point.slope);
        if (is_lower && (fabs(point.slope) <= -CURVATURE * start.slope || length == longest)) {
            *found = point;
            return true;
        }
        if (!is_lower) {
            high = point;
            is_bracketed = true;
        } else {
            if (point.slope * (is_bracketed ? high.length - low.length : 1) >= 0) {
                high = low;
                is_bracketed = true;
            }
            low = point;
        }
        length = is_bracketed ? interpolate(low, high) : fmin(3 * length, longest);
    }
    return false;
}
