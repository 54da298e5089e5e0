#include "pde/geometry/grid.h"

#include <math.h>

static const double MOST_NODES = 0x1p62;
static const double COUNTING_WORK = 2e7; /* instructions */

static grid_axis centres(double count) {
    return (grid_axis){(unsigned long long)count, 0.5, count};
}

static grid_axis stepped(const grid_side *side, double step) {
    double gaps = fmin(MOST_NODES, fmax(1, round(side->length * (double)side->repeats / step)));
    return (grid_axis){(unsigned long long)gaps + !side->is_closed, 0, gaps};
}

/* Each axis takes its root of what the axes before it have left, so that rounding does not add up. */
static void share_out(double total, const grid_side *sides, int dimension, grid_axis *axes) {
    int open_count = 0;
    for (int i = 0; i < dimension; i++) {
        total /= (double)(sides[i].fixed_count ? sides[i].fixed_count : sides[i].repeats);
        open_count += !sides[i].fixed_count;
    }
    for (int i = dimension - 1; i >= 0; i--) {
        if (sides[i].fixed_count)
            continue;
        double root = pow(total, 1.0 / open_count--), repeats = (double)sides[i].repeats;
        axes[i] = centres(fmin(MOST_NODES, fmax(1, round(root * repeats))));
        total /= axes[i].divisor / repeats;
    }
}

pinn_status grid_lay_out(const sampling_choice *choice, const grid_side *sides, double share, arena *owner,
                         placement *placed, error *err) {
    int dimension = placed->sampler.dimension;
    grid_axis *axes = ARENA_NEW(owner, grid_axis, dimension);
    if (!axes)
        return error_no_memory(err);
    if (!(choice->grid_step > 0))
        share_out((double)choice->grid_points / share, sides, dimension, axes);
    placed->distinct_count = 1;
    for (int i = 0; i < dimension; i++) {
        if (sides[i].fixed_count)
            axes[i] = centres((double)sides[i].fixed_count);
        else if (choice->grid_step > 0)
            axes[i] = stepped(&sides[i], choice->grid_step);
        if ((double)placed->distinct_count * (double)axes[i].count >= MOST_NODES)
            return error_set(err, PINN_INPUT_ERROR,
                             "the grid would have more than %.0e points; give a larger step or fewer points",
                             MOST_NODES);
        placed->distinct_count *= axes[i].count;
    }
    placed->sampler.kind = SAMPLER_GRID;
    placed->sampler.axes = axes;
    return PINN_OK;
}

pinn_status grid_count_accepted(double estimate, placement *placed, error *err) {
    placed->accepted_share = estimate;
    if ((double)placed->distinct_count * placed->place.length > COUNTING_WORK)
        return PINN_OK;
    size_t accepted;
    TRY(placement_collect(placed, placed->distinct_count, NULL, &accepted, err));
    placed->accepted_share = (double)accepted / (double)placed->distinct_count;
    placed->is_empty = accepted == 0;
    return PINN_OK;
}
