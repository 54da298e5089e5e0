/* Reading a problem, and measuring a solution against its closed form. */
#ifndef PINN_TESTS_REFERENCE_SUPPORT_H
#define PINN_TESTS_REFERENCE_SUPPORT_H

#include "reference/reference.h"

enum { SAMPLE_COUNT = 1000 };

problem *read_text(const char *written);
problem *read_path(const char *path);

/* SAMPLE_COUNT random points of the box. The caller frees them. */
double *sample_points(const problem *source);

/* Relative L2, for the worst unknown, of values[point][unknown]. */
double error_against_exact(problem *source, size_t count, const double *points, const double *values);

#endif
