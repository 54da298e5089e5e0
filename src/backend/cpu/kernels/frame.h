/* A body's view of the worker's scratch, for one tile. */
#ifndef PINN_BACKEND_CPU_KERNELS_FRAME_H
#define PINN_BACKEND_CPU_KERNELS_FRAME_H

#include "backend/cpu/kernels.h"
#include "backend/cpu/kernels/vector.h"

/* Each array is a run of lane arrays, `pitch` apart. A lane is live (1) unless its point was refused or
 * it lies past the tile's end (0). Other lanes may hold anything, so results are selected, never scaled. */
typedef struct frame {
    const tile_task *task;
    const planned_body *body;
    int points;
    int vectors, blocks; /* the points, rounded up to whole vectors, in units of `vector` and of `doubles` */
    size_t pitch;
    double *columns, *live, *registers, *inputs, *adjoints;
    double *seeds; /* the adjoints of the outputs */
} frame;

INLINE void *scratch_at(const tile_task *task, size_t offset) {
    return task->scratch + offset;
}

INLINE frame frame_of(const tile_task *task, const planned_body *body, int points) {
    int vectors = (points + LANES - 1) / LANES;
    return (frame){.task = task,
                   .body = body,
                   .points = points,
                   .vectors = vectors,
                   .blocks = vectors * (LANES / DOUBLE_LANES),
                   .pitch = (size_t)vectors * LANES,
                   .columns = scratch_at(task, body->columns_at),
                   .live = scratch_at(task, body->live_at),
                   .registers = scratch_at(task, body->registers_at),
                   .inputs = scratch_at(task, body->inputs_at),
                   .adjoints = scratch_at(task, body->adjoints_at),
                   .seeds = scratch_at(task, body->seeds_at)};
}

INLINE double *lanes_of(const frame *f, double *arrays, int number) {
    return arrays + (size_t)number * f->pitch;
}

INLINE doubles *blocks_of(const frame *f, double *arrays, int number) {
    return (doubles *)lanes_of(f, arrays, number);
}

/* After the program has run. */
INLINE double *output_of(const frame *f, const program *code, int output) {
    return lanes_of(f, f->registers, code->outputs[output]);
}

INLINE doubles if_live(const frame *f, int block, doubles value) {
    return (doubles)((doubles_mask)(((const doubles *)f->live)[block] != 0) & (doubles_mask)value);
}

INLINE void fill(double *lanes, size_t count, double value) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        lanes[i] = value;
}

/* Zeros in the lanes past the tile's end keep slow special values out of the arithmetic. */
INLINE void clear_padding(const frame *f, double *arrays, int count) {
    for (int i = 0; i < count; i++)
        fill(lanes_of(f, arrays, i) + f->points, f->pitch - (size_t)f->points, 0);
}

#endif
