/* Sums whose bits do not depend on the threads: each chunk of the work adds to a part of its own, and the
 * parts are added in the order of the chunks. The chunks run in waves, so the parts take bounded memory. */
#ifndef PINN_BACKEND_CPU_SUMS_H
#define PINN_BACKEND_CPU_SUMS_H

#include "backend/cpu/device.h"

enum { MAX_CHUNKS = 256 };

/* A part starts as zeros, and holds a long vector, such as a gradient, and then a few more values. */
typedef struct ordered_sum {
    size_t chunk_count;
    void (*run)(const void *context, int worker, size_t chunk, double *part);
    const void *context;
    size_t vector_length, value_count;
    double *vector, *values; /* receive the totals */
} ordered_sum;

/* For parts of this length in all. False if the device has failed. */
bool sums_reserve(cpu_device *cpu, size_t length);
/* After sums_reserve; allocates nothing. */
void sums_run(cpu_device *cpu, const ordered_sum *sum);

#endif
