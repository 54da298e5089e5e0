/* One tile of a job, from its indices to what the task asks for. */
#ifndef PINN_BACKEND_CPU_KERNELS_TILE_H
#define PINN_BACKEND_CPU_KERNELS_TILE_H

#include "backend/cpu/kernels/integral.h"
#include "backend/cpu/kernels/place.h"

INLINE double weight_of(const frame *f, int output) {
    return f->task->work->weights ? f->task->work->weights[output] : 1;
}

/* Copies a lane array to its place among the job's rows. */
static void write_lanes(const frame *f, size_t first, int number, const double *lanes) {
    memcpy(f->task->rows + (size_t)number * f->task->work->count + first, lanes,
           (size_t)f->points * sizeof(double));
}

static void write_points(const frame *f, size_t first) {
    int count = f->body->source->column_count;
    for (int column = 0; column < count; column++)
        write_lanes(f, first, column, lanes_of(f, f->columns, column));
    write_lanes(f, first, count, f->live);
}

/* Leaves the weighted outputs where the seeds go. */
static void compute_rows(const frame *f, bool is_linearised) {
    const planned_term *plan = f->task->work->term;
    run_probes(f, is_linearised);
    for (int i = 0; i < plan->source->integral_count; i++)
        sum_integral(f, &plan->integrals[i]);
    const program *code = run_outputs(f, is_linearised);
    for (int output = 0; output < f->body->source->output_count; output++) {
        const doubles *values = (const doubles *)output_of(f, code, output);
        doubles *rows = blocks_of(f, f->seeds, output);
        double weight = weight_of(f, output);
        for (int block = 0; block < f->blocks; block++)
            rows[block] = if_live(f, block, weight * values[block]);
    }
}

static void add_gradient(const frame *f) {
    const planned_term *plan = f->task->work->term;
    for (int output = 0; output < f->body->source->output_count; output++) {
        doubles *rows = blocks_of(f, f->seeds, output), squares = {0};
        double factor = 2 * weight_of(f, output);
        for (int block = 0; block < f->blocks; block++) {
            squares += rows[block] * rows[block];
            rows[block] *= factor;
        }
        f->task->losses[output] += doubles_sum(squares);
    }
    add_body_gradient(f, f->task->gradient);
    for (int i = 0; i < plan->source->integral_count; i++)
        add_integral_gradient(f, &plan->integrals[i], f->task->gradient);
}

static void write_jacobian(const frame *f, size_t first) {
    const tile_task *task = f->task;
    const planned_term *plan = task->work->term;
    const term_body *source = f->body->source;
    partial_range range = {0, 0};
    for (int output = 0; output < source->output_count; output++) {
        range.first = range.end;
        while (range.end < f->body->partial_count && source->partials[range.end].output == output)
            range.end++;
        fill(lanes_of(f, f->seeds, output), f->pitch, weight_of(f, output));
        double *rows = task->matrix + (size_t)output * task->work->count + first;
        write_body_jacobian(f, range, (sink){.target = rows, .leading = task->leading, .points = f->points});
    }
    for (int i = 0; i < plan->source->integral_count; i++)
        add_integral_jacobian(f, &plan->integrals[i], task->matrix + first);
}

static void run_tile(const frame *f, size_t first) {
    tile_goal goal = f->task->goal;
    place_tile(f, first);
    if (goal == GOAL_POINTS) {
        write_points(f, first);
        return;
    }
    compute_rows(f, goal != GOAL_VALUES);
    if (goal == GOAL_GRADIENT) {
        add_gradient(f);
        return;
    }
    for (int output = 0; output < f->body->source->output_count; output++)
        write_lanes(f, first, output, lanes_of(f, f->seeds, output));
    if (goal == GOAL_JACOBIAN)
        write_jacobian(f, first);
}

static void run_tiles(const tile_task *task, size_t first, size_t end) {
    const planned_body *body = &task->work->term->body;
    for (size_t tile = (size_t)body->tile; first < end; first += tile) {
        frame f = frame_of(task, body, (int)least(tile, end - first));
        run_tile(&f, first);
    }
}

#endif
