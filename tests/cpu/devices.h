/* CPU back ends for tests. Their memory is the host's, so tests pass their own arrays. */
#ifndef PINN_TESTS_CPU_DEVICES_H
#define PINN_TESTS_CPU_DEVICES_H

#include "backend/backend.h"

/* How many instruction sets this machine can run. */
int usable_set_count(void);
/* With the usable instruction set of that number; 0 is the fastest. */
backend *open_cpu(int set, int threads);
/* Also asserts that nothing has failed. */
void close_cpu(backend *device);

/* Uniform in ±scale. */
double *random_array(arena *owner, size_t count, uint64_t seed, double scale);
/* For results: an entry that is not written stays a NaN. */
double *poisoned_array(arena *owner, size_t count);

/* The largest difference, over the largest wanted magnitude. A NaN if either has one. */
double relative_gap(size_t count, const double *got, const double *want);

#endif
