/* The integrals of an outer tile. Pairs of an outer point and a node are numbered point by point and cut
 * into tiles of their own, so the lanes are full whether the points or the nodes are few. */
#ifndef PINN_BACKEND_CPU_KERNELS_INTEGRAL_H
#define PINN_BACKEND_CPU_KERNELS_INTEGRAL_H

#include "backend/cpu/kernels/body.h"

/* One walk over some pairs. Each of the arrays may be NULL. */
typedef struct sweep {
    const tile_task *task;
    const frame *outer; /* NULL for a constant integral */
    const planned_integral *integral;
    size_t first_pair, end_pair;
    double *sums;        /* [outer point], added to */
    double *gradient;    /* gains the gradient of the sum of seed*integral */
    const double *seeds; /* [outer point]; NULL for 1 */
} sweep;

/* The lanes of an inner tile that belong to one outer point. */
typedef struct segment {
    int point;
    size_t node, lane, count;
} segment;

/* Moves to the next segment of the tile; the first call has a count of 0. False at the tile's end. */
INLINE bool next_segment(const frame *inner, size_t nodes, segment *part) {
    part->lane += part->count;
    part->node += part->count;
    if (part->node == nodes) {
        part->node = 0;
        part->point++;
    }
    size_t room = (size_t)inner->points - part->lane;
    part->count = least(nodes - part->node, room);
    return room > 0;
}

static void place_nodes(const sweep *walk, const frame *inner, segment part) {
    const frame *outer = walk->outer;
    const planned_integral *integral = walk->integral;
    size_t nodes = integral->source->nodes.row_count;
    int outer_columns = walk->task->work->term->source->body.column_count;
    while (next_segment(inner, nodes, &part)) {
        for (int c = 0; c < outer_columns && outer; c++)
            fill(lanes_of(inner, inner->columns, c) + part.lane, part.count,
                 lanes_of(outer, outer->columns, c)[part.point]);
        for (int c = 0; c < integral->source->nodes.column_count; c++)
            memcpy(lanes_of(inner, inner->columns, outer_columns + c) + part.lane,
                   integral->nodes + (size_t)c * nodes + part.node, part.count * sizeof(double));
        fill(inner->live + part.lane, part.count, outer ? outer->live[part.point] : 1);
        if (walk->gradient)
            fill(inner->seeds + part.lane, part.count, walk->seeds ? walk->seeds[part.point] : 1);
    }
    clear_padding(inner, inner->columns, inner->body->source->column_count);
    clear_padding(inner, inner->live, 1);
}

static void run_sweep(const sweep *walk) {
    const planned_body *body = &walk->integral->body;
    size_t nodes = walk->integral->source->nodes.row_count, tile = (size_t)body->tile;

    bool is_linearised = walk->gradient != NULL;
    for (size_t pair = walk->first_pair; pair < walk->end_pair; pair += tile) {
        frame inner = frame_of(walk->task, body, (int)least(tile, walk->end_pair - pair));
        segment part = {.point = (int)(pair / nodes), .node = pair % nodes};
        place_nodes(walk, &inner, part);
        run_probes(&inner, is_linearised);
        const double *values = output_of(&inner, run_outputs(&inner, is_linearised), 0);
        /* In the order of the nodes, so that a sum does not depend on where the tiles are cut. */
        while (walk->sums && next_segment(&inner, nodes, &part)) {
            double sum = walk->sums[part.point];
            for (size_t i = 0; i < part.count; i++)
                sum += values[part.lane + i];
            walk->sums[part.point] = sum;
        }
        if (is_linearised)
            add_body_gradient(&inner, walk->gradient);
    }
}

static void sum_nodes(const tile_task *task, const planned_integral *integral, size_t first, size_t end,
                      double *sum, double *gradient) {
    run_sweep(&(sweep){task, NULL, integral, first, end, sum, .gradient = gradient});
}

/* `walk` has only the arrays. */
static void sweep_points(const frame *outer, const planned_integral *integral, int first, int end,
                         sweep walk) {
    size_t nodes = integral->source->nodes.row_count;
    run_sweep(&(sweep){outer->task, outer, integral, (size_t)first * nodes, (size_t)end * nodes, walk.sums,
                       walk.gradient, walk.seeds});
}

static void sum_integral(const frame *outer, const planned_integral *integral) {
    double *sums = lanes_of(outer, outer->inputs, integral->source->input);
    fill(sums, outer->pitch, integral->is_constant ? integral->value : 0);
    if (!integral->is_constant)
        sweep_points(outer, integral, 0, outer->points, (sweep){.sums = sums});
}

/* After add_body_gradient. */
static void add_integral_gradient(const frame *outer, const planned_integral *integral, double *gradient) {
    if (integral->body.partial_count == 0)
        return;
    const double *seeds = lanes_of(outer, outer->adjoints, integral->source->input);
    if (!integral->is_constant) {
        sweep_points(outer, integral, 0, outer->points, (sweep){.gradient = gradient, .seeds = seeds});
        return;
    }
    double seed = 0;
    for (int p = 0; p < outer->points; p++)
        seed += seeds[p];
    size_t extent = outer->task->work->term->parameter_extent;
#pragma omp simd
    for (size_t i = 0; i < extent; i++)
        gradient[i] += seed * integral->gradient[i];
}

/* Adds the integral's gradient at the points from `first` up to `end`, which share it, to their rows. */
static void spread_gradient(const frame *outer, const planned_integral *integral, int first, int end,
                            const double *gradient, double *matrix) {
    const tile_task *task = outer->task;
    for (int i = 0; i < outer->body->partial_count; i++) {
        const partial *entry = &outer->body->source->partials[i];
        if (entry->source != OP_INPUT || entry->index != integral->source->input)
            continue;
        double seeds[TILE_MAX_POINTS], *column = matrix + (size_t)entry->output * task->work->count;
        for (int p = first; p < end; p++)
            seeds[p] = seeded_partial(outer, i, p / DOUBLE_LANES)[p % DOUBLE_LANES];
        for (size_t k = 0; k < task->work->term->parameter_extent; k++, column += task->leading) {
#pragma omp simd
            for (int p = first; p < end; p++)
                column[p] += seeds[p] * gradient[k];
        }
    }
}

/* After write_body_jacobian for every output. `matrix` starts at the tile's first row. */
static void add_integral_jacobian(const frame *outer, const planned_integral *integral, double *matrix) {
    if (integral->body.partial_count == 0)
        return;
    if (integral->is_constant) {
        spread_gradient(outer, integral, 0, outer->points, integral->gradient, matrix);
        return;
    }
    const planned_term *plan = outer->task->work->term;
    double *gradient = scratch_at(outer->task, plan->gradient_at);
    for (int p = 0; p < outer->points; p++) {
        fill(gradient, plan->parameter_extent, 0);
        sweep_points(outer, integral, p, p + 1, (sweep){.gradient = gradient});
        spread_gradient(outer, integral, p, p + 1, gradient, matrix);
    }
}

#endif
