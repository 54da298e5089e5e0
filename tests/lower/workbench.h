/* A problem, a piece for it and the CPU back end. Any failure fails the test. */
#ifndef PINN_TESTS_LOWER_WORKBENCH_H
#define PINN_TESTS_LOWER_WORKBENCH_H

#include "backend/backend.h"
#include "pde/lower/lower.h"
#include "support/check.h"

typedef struct workbench {
    arena memory;
    problem *source;
    piece live; /* with offsets and scales that are not 0 and 1 */
    backend *device;
    error err;
} workbench;

/* `rest` follows these lines of a problem: unknowns u, and one equation. */
workbench *workbench_with_domain(const char *rest);
workbench *workbench_open(const char *name, const char *contents);
void workbench_close(workbench *bench);

void *workbench_allocate(workbench *bench, size_t count, size_t size);
expr workbench_parse(workbench *bench, const char *written);
expr workbench_residual(workbench *bench, int number);

lowered_term *workbench_lower(workbench *bench, term_request request);
/* rows[output*count + point], at the live piece's parameters. */
double *workbench_run(workbench *bench, const lowered_term *lowered, size_t count);

/* A table of one point, with a value for each variable. */
point_table *workbench_point(workbench *bench, const double *coordinates);
/* The expression in the live piece. With NULL for the point, it reads no variable. */
double workbench_value(workbench *bench, const char *written, const double *coordinates);

#endif
