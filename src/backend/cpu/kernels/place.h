/* From a tile's indices to its columns, with the same bits as term_place. */
#ifndef PINN_BACKEND_CPU_KERNELS_PLACE_H
#define PINN_BACKEND_CPU_KERNELS_PLACE_H

#include "backend/cpu/kernels/program.h"

/* The digits are linear in the index's bits, so those that a whole tile shares are dealt with once. */
static void sobol_axis(const uint64_t *directions, random_block key, size_t count, const uint64_t *indices,
                       uint64_t differing, double *coordinates) {
    uint64_t shared = 0, digits[TILE_MAX_POINTS];
    for (uint64_t bits = indices[0] & ~differing; bits != 0; bits &= bits - 1)
        shared ^= directions[__builtin_ctzll(bits)];
#pragma omp simd
    for (size_t p = 0; p < count; p++)
        digits[p] = shared;
    for (; differing != 0; differing &= differing - 1) {
        uint64_t bit = (uint64_t)__builtin_ctzll(differing), direction = directions[bit];
#pragma omp simd
        for (size_t p = 0; p < count; p++)
            digits[p] ^= direction & -(indices[p] >> bit & 1);
    }
#pragma omp simd
    for (size_t p = 0; p < count; p++)
        coordinates[p] = random_fraction(sobol_scramble(digits[p], key));
}

static void draw_sobol(const frame *f, const uint64_t *indices, double *coordinates) {
    const planned_term *plan = f->task->work->term;
    uint64_t reordered[TILE_MAX_POINTS], differing = 0;
    size_t count = f->pitch;
    for (int axis = 0; axis < plan->source->sampler.dimension; axis++) {
        if (axis % SOBOL_AXES == 0) {
            random_block key = plan->order_keys[axis];
            uint64_t first = reordered[0] = sobol_reorder(indices[0], key);
            differing = 0;
#pragma omp simd reduction(| : differing)
            for (size_t p = 0; p < count; p++) {
                reordered[p] = sobol_reorder(indices[p], key);
                differing |= reordered[p] ^ first;
            }
        }
        sobol_axis(plan->directions + (size_t)(axis % SOBOL_AXES) * INDEX_BITS, plan->digit_keys[axis], count,
                   reordered, differing, lanes_of(f, coordinates, axis));
    }
}

static void draw_random(const frame *f, const uint64_t *indices, int attempt, double *coordinates) {
    const sampler *source = &f->task->work->term->source->sampler;
    uint64_t seed = source->seed;
    size_t count = f->pitch;
    for (int axis = 0; axis < source->dimension; axis++) {
        double *lanes = lanes_of(f, coordinates, axis);
#pragma omp simd
        for (size_t p = 0; p < count; p++)
            lanes[p] = random_coordinate(seed, indices[p], attempt, axis);
    }
}

/* Divides only where an axis wraps around or the indices jump. */
static void draw_grid(const frame *f, const uint64_t *indices, double *coordinates) {
    const sampler *source = &f->task->work->term->source->sampler;
    uint64_t rest[TILE_MAX_POINTS];
    memcpy(rest, indices, f->pitch * sizeof *rest);
    for (int axis = source->dimension - 1; axis >= 0; axis--) {
        grid_axis nodes = source->axes[axis];
        double *lanes = lanes_of(f, coordinates, axis);
        uint64_t quotient = 0;
        for (size_t p = 0; p < f->pitch; p++) {
            if (rest[p] - quotient * nodes.count >= nodes.count || rest[p] < quotient * nodes.count)
                quotient = rest[p] / nodes.count;
            lanes[p] = grid_node(&nodes, rest[p] - quotient * nodes.count);
            rest[p] = quotient;
        }
    }
}

static void draw_rows(const frame *f, const uint64_t *indices, double *coordinates) {
    const term_table *table = &f->task->work->term->source->table;
    for (size_t p = 0; p < f->pitch; p++) {
        size_t row = indices[p] < table->row_count ? indices[p] : indices[p] % table->row_count;
        for (int column = 0; column < table->column_count; column++)
            lanes_of(f, coordinates, column)[p] =
                table->values[row * (size_t)table->column_count + (size_t)column];
    }
}

/* Leaves the outputs of `place` in the registers. Fills the padding of `indices`. */
static void draw(const frame *f, uint64_t *indices, int attempt) {
    const planned_term *plan = f->task->work->term;
    double *coordinates = scratch_at(f->task, plan->coordinates_at);
    for (size_t p = (size_t)f->points; p < f->pitch; p++)
        indices[p] = indices[0];
    sampler_kind kind = plan->source->sampler.kind;
    if (kind == SAMPLER_TABLE)
        draw_rows(f, indices, coordinates);
    else if (attempt > 0 || kind == SAMPLER_RANDOM)
        draw_random(f, indices, attempt, coordinates);
    else if (kind == SAMPLER_GRID)
        draw_grid(f, indices, coordinates);
    else
        draw_sobol(f, indices, coordinates);
    run_program(f, &plan->source->place, coordinates, true);
}

/* Draws the refused points again, packed into a smaller tile at each attempt. */
static void redraw(const frame *f, uint64_t *indices) {
    const term *source = f->task->work->term->source;
    int column_count = source->body.column_count, places[TILE_MAX_POINTS], pending = f->points;
    for (int p = 0; p < pending; p++)
        places[p] = p;
    for (int attempt = 1; attempt < source->sampler.attempts; attempt++) {
        int refused = 0;
        for (int i = 0; i < pending; i++)
            if (f->live[places[i]] == 0) {
                indices[refused] = indices[i];
                places[refused++] = places[i];
            }
        pending = refused;
        if (pending == 0)
            return;
        frame retry = frame_of(f->task, f->body, pending);
        draw(&retry, indices, attempt);
        for (int column = 0; column <= column_count; column++) {
            const double *drawn = output_of(&retry, &source->place, column);
            double *target = column < column_count ? lanes_of(f, f->columns, column) : f->live;
            for (int i = 0; i < pending; i++)
                target[places[i]] = drawn[i];
        }
    }
}

/* Sets the columns and the live lanes for the tile that starts at the job's point `first`. */
static void place_tile(const frame *f, size_t first) {
    const job *work = f->task->work;
    const term *source = work->term->source;
    uint64_t indices[TILE_MAX_POINTS], start = work->first + first, period = f->task->period;
    size_t count = (size_t)f->points;
    if (work->indices) {
        memcpy(indices, work->indices + first, count * sizeof *indices);
    } else {
        indices[0] = start;
#pragma omp simd
        for (size_t p = 0; p < count; p++)
            indices[p] = start + p;
        for (size_t p = 0; period != 0 && start + count > period && p < count; p++)
            indices[p] %= period;
    }
    draw(f, indices, 0);
    int column_count = source->body.column_count;
    for (int column = 0; column < column_count; column++)
        memcpy(lanes_of(f, f->columns, column), output_of(f, &source->place, column),
               f->pitch * sizeof(double));
    memcpy(f->live, output_of(f, &source->place, column_count), f->pitch * sizeof(double));
    clear_padding(f, f->live, 1);
    if (source->sampler.attempts > 1 && source->sampler.kind != SAMPLER_TABLE)
        redraw(f, indices);
}

#endif
