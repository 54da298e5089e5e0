#include "backend/cpu/slab.h"

#include <string.h>

enum { COPY_COLUMNS = 128 };

static void copy_columns(void *context, int worker, size_t item) {
    const slab *part = context;
    size_t end = least((item + 1) * COPY_COLUMNS, part->columns);
    (void)worker;
    for (size_t column = item * COPY_COLUMNS; column < end; column++) {
        size_t count = part->rows;
        if (part->is_triangular)
            count = column < part->first_row ? 0 : least(count, column - part->first_row + 1);
        const double *source = part->source + part->first_row * part->row_step + column * part->column_step;
        double *target = slab_column(part, column);
        if (part->row_step == 1)
            memcpy(target, source, count * sizeof *target);
        else
            for (size_t row = 0; row < count; row++)
                target[row] = source[row * part->row_step];
        memset(target + count, 0, (round_up(part->rows, LINE_DOUBLES) - count) * sizeof *target);
    }
}

bool slab_next(cpu_device *cpu, slab *part) {
    part->first_row += part->rows;
    size_t left = part->total_rows - part->first_row;
    if (left == 0)
        return false;
    /* Slabs of equal height, since a thin one is slow. */
    part->rows = least(left, round_up(blocks_in(left, blocks_in(left, SLAB_ROWS)), LINE_DOUBLES));
    pool_run(&cpu->pool, blocks_in(part->columns, COPY_COLUMNS), copy_columns, part);
    return true;
}
