/* A slab is a copy of some rows of a matrix, laid out for the product kernels: its columns are aligned,
 * padded with zeros to whole vectors, and short enough for a block of them to stay in cache. */
#ifndef PINN_BACKEND_CPU_SLAB_H
#define PINN_BACKEND_CPU_SLAB_H

#include "backend/cpu/device.h"

/* The leading dimension is an odd number of lines, which spreads the columns over the sets of the cache. */
enum { SLAB_ROWS = 512, SLAB_LEADING = SLAB_ROWS + LINE_DOUBLES };

typedef struct slab {
    /* The matrix: entry (i, j) is source[i*row_step + j*column_step]. */
    const double *source;
    size_t row_step, column_step, total_rows, columns;
    bool is_triangular;     /* entries below the diagonal count as zero */
    double *values;         /* room for SLAB_LEADING*columns */
    size_t first_row, rows; /* those that it holds; both start at 0 */
} slab;

/* Copies the next rows, or returns false if there are none. */
bool slab_next(cpu_device *cpu, slab *part);

static inline double *slab_column(const slab *part, size_t column) {
    return part->values + column * SLAB_LEADING;
}

#endif
