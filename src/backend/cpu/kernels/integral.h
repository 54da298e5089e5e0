/* The integrals of an outer tile. Pairs of an outer point and a node are numbered point by point and cut
 * into tiles of their own, so the lanes are full whether the points or the nodes are few. */
#ifndef PINN_BACKEND_CPU_KERNELS_INTEGRAL_H
#define PINN_BACKEND_CPU_KERNELS_INTEGRAL_H

#include "backend/cpu/kernels/body.h"

/* One walk over the nodes of some outer points. Each pointer may be NULL. */
typedef struct sweep {
    const frame *outer;
    const planned_integral *integral;
    int first_point, end_point;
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
    part->count = nodes - part->node < room ? nodes - part->node : room;
    return room > 0;
}

static void place_nodes(const sweep *walk, const frame *inner, segment part) {
    const frame *outer = walk->outer;
    const planned_integral *integral = walk->integral;
    size_t nodes = integral->source->nodes.row_count;
    int outer_columns = outer->body->source->column_count;
    while (next_segment(inner, nodes, &part)) {
        for (int c = 0; c < outer_columns && !integral->is_constant; c++)
            fill(lanes_of(inner, inner->columns, c) + part.lane, part.count,
                 lanes_of(outer, outer->columns, c)[part.point]);
        for (int c = 0; c < integral->source->nodes.column_count; c++)
            memcpy(lanes_of(inner, inner->columns, outer_columns + c) + part.lane,
                   integral->nodes + (size_t)c * nodes + part.node, part.count * sizeof(double));
        fill(inner->live + part.lane, part.count, integral->is_constant ? 1 : outer->live[part.point]);
        if (walk->gradient)
            fill(inner->seeds + part.lane, part.count, walk->seeds ? walk->seeds[part.point] : 1);
    }
    clear_padding(inner, inner->columns, inner->body->source->column_count);
    clear_padding(inner, inner->live, 1);
}

static void run_sweep(const sweep *walk) {
    const planned_body *body = &walk->integral->body;
    size_t nodes = walk->integral->source->nodes.row_count, tile = (size_t)body->tile;
    size_t end = (size_t)walk->end_point * nodes;
    bool is_linearised = walk->gradient != NULL;
    for (size_t pair = (size_t)walk->first_point * nodes; pair < end; pair += tile) {
        frame inner = frame_of(walk->outer->task, body, (int)(end - pair < tile ? end - pair : tile));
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

/* With one value for the whole tile, an integral gets its gradient in the same sweep as its sum. */
INLINE bool is_single(const frame *outer, const planned_integral *integral) {
    return integral->is_constant || outer->points == 1;
}

INLINE double *gradient_of(const frame *outer, const planned_integral *integral) {
    return scratch_at(outer->task, integral->gradient_at);
}

static double *cleared_gradient(const frame *outer, const planned_integral *integral) {
    return memset(gradient_of(outer, integral), 0,
                  outer->task->work->term->parameter_extent * sizeof(double));
}

static void sum_integral(const frame *outer, const planned_integral *integral, bool is_linearised) {
    double *sums = lanes_of(outer, outer->inputs, integral->source->input);
    fill(sums, outer->pitch, 0);
    if (!is_single(outer, integral)) {
        run_sweep(&(sweep){outer, integral, 0, outer->points, .sums = sums});
        return;
    }
    bool has_gradient = is_linearised && integral->body.partial_count > 0;
    run_sweep(&(sweep){outer, integral, 0, 1, sums,
                       .gradient = has_gradient ? cleared_gradient(outer, integral) : NULL});
    fill(sums, outer->pitch, sums[0]);
}

/* After add_body_gradient. */
static void add_integral_gradient(const frame *outer, const planned_integral *integral, double *gradient) {
    if (integral->body.partial_count == 0)
        return;
    const double *seeds = lanes_of(outer, outer->adjoints, integral->source->input);
    if (!is_single(outer, integral)) {
        run_sweep(&(sweep){outer, integral, 0, outer->points, .gradient = gradient, .seeds = seeds});
        return;
    }
    double seed = 0;
    for (int p = 0; p < outer->points; p++)
        seed += seeds[p];
    const double *own = gradient_of(outer, integral);
    size_t extent = outer->task->work->term->parameter_extent;
#pragma omp simd
    for (size_t i = 0; i < extent; i++)
        gradient[i] += seed * own[i];
}

/* After write_body_jacobian for every output. `matrix` starts at the tile's first row. */
static void add_integral_jacobian(const frame *outer, const planned_integral *integral, double *matrix) {
    const tile_task *task = outer->task;
    const double *own = gradient_of(outer, integral);
    size_t extent = task->work->term->parameter_extent, leading = task->leading;
    for (int p = 0; p < outer->points && integral->body.partial_count > 0; p++) {
        if (outer->live[p] == 0)
            continue;
        if (!is_single(outer, integral))
            run_sweep(&(sweep){outer, integral, p, p + 1, .gradient = cleared_gradient(outer, integral)});
        for (int i = 0; i < outer->body->partial_count; i++) {
            const partial *entry = &outer->body->source->partials[i];
            if (entry->source != OP_INPUT || entry->index != integral->source->input)
                continue;
            double seed = seeded_partial(outer, i, p / DOUBLE_LANES)[p % DOUBLE_LANES];
            double *row = matrix + (size_t)entry->output * task->work->count + p;
            for (size_t k = 0; k < extent; k++)
                row[k * leading] += seed * own[k];
        }
    }
}

#endif
