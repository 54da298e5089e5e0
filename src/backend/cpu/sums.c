#include "backend/cpu/sums.h"

enum {
    PART_BYTES = 8 << 20,     /* the parts of a wave take this much, ... */
    MIN_PARTS_PER_THREAD = 4, /* ... or are this many */
    SLICE = 8192              /* entries that one thread adds up at a time */
};

typedef struct wave {
    const cpu_device *cpu;
    const ordered_sum *sum;
    size_t stride, first_chunk, chunk_count;
} wave;

/* Whole lines, so that no two threads write to the same one. */
static size_t stride_for(size_t length) {
    return round_up(length + 1, LINE_DOUBLES);
}

static size_t part_count(const cpu_device *cpu, size_t stride) {
    size_t count = 1, threads = (size_t)cpu->pool.size, affordable = PART_BYTES / (stride * sizeof(double));
    while (threads > 1 && count < MAX_CHUNKS &&
           (count < MIN_PARTS_PER_THREAD * threads || 2 * count <= affordable))
        count *= 2;
    return count;
}

bool sums_reserve(cpu_device *cpu, size_t length) {
    size_t stride = stride_for(length);
    return cpu_reserve(cpu, &cpu->parts, part_count(cpu, stride) * stride, sizeof(double));
}

static double *part_of(const wave *w, size_t item) {
    return (double *)w->cpu->parts.bytes + item * w->stride;
}

static void run_chunk(void *context, int worker, size_t item) {
    const wave *w = context;
    w->sum->run(w->sum->context, worker, w->first_chunk + item, part_of(w, item));
}

static void drain_parts(const wave *w, size_t start, size_t length, double *total) {
    for (size_t item = 0; item < w->chunk_count; item++)
        w->cpu->kernels->f64->drain(length, part_of(w, item) + start, total, w->first_chunk + item > 0);
}

static void drain_slice(void *context, int worker, size_t slice) {
    const wave *w = context;
    size_t start = slice * SLICE;
    (void)worker;
    drain_parts(w, start, least(SLICE, w->sum->vector_length - start), w->sum->vector + start);
}

void sums_run(cpu_device *cpu, const ordered_sum *sum) {
    wave w = {cpu, sum, .stride = stride_for(sum->vector_length + sum->value_count)};
    for (size_t parts = part_count(cpu, w.stride); w.first_chunk < sum->chunk_count; w.first_chunk += parts) {
        w.chunk_count = least(parts, sum->chunk_count - w.first_chunk);
        pool_run(&cpu->pool, w.chunk_count, run_chunk, &w);
        pool_run(&cpu->pool, blocks_in(sum->vector_length, SLICE), drain_slice, &w);
        drain_parts(&w, sum->vector_length, sum->value_count, sum->values);
    }
}
