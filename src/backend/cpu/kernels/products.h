/* The two register-blocked matrix products of ../kernels.h. */
#ifndef PINN_BACKEND_CPU_KERNELS_PRODUCTS_H
#define PINN_BACKEND_CPU_KERNELS_PRODUCTS_H

#include "backend/cpu/kernels.h"
#include "backend/cpu/kernels/vector.h"

INLINE void multiply_block(const product *p, int row, int column, int rows, int vectors) {
    const real *factors = (const real *)p->factors + (size_t)row * p->row_step;
    const real *source = (const real *)p->source + (size_t)column * LANES;
    real *target = (real *)p->target + (size_t)row * p->target_stride + (size_t)column * LANES;
    size_t row_step = p->row_step, depth_step = p->depth_step;
    size_t source_stride = p->source_stride, target_stride = p->target_stride;
    vector sums[BLOCK_ROWS][BLOCK_VECTORS] = {0};
    for (int k = p->depth; k > 0; k--, factors += depth_step, source += source_stride) {
        UNROLL
        for (int i = 0; i < rows; i++) {
            vector factor = vector_of(factors[(size_t)i * row_step]);
            UNROLL
            for (int v = 0; v < vectors; v++)
                sums[i][v] += factor * ((const unaligned *)source)[v];
        }
    }
    bool adds = p->adds;
    UNROLL
    for (int i = 0; i < rows; i++, target += target_stride) {
        UNROLL
        for (int v = 0; v < vectors; v++) {
            if (adds)
                sums[i][v] += ((unaligned *)target)[v];
            ((unaligned *)target)[v] = sums[i][v];
        }
    }
}

/* The size of the next block. The last two share what is left, since a thin block is slow. */
INLINE int next_block(int left, int most) {
    if (left <= most)
        return left;
    return left < 2 * most ? (left + 1) / 2 : most;
}

/* Each comparison with a constant gives a copy of the block whose loops are unrolled. */
INLINE void multiply_columns(const product *p, int column, int vectors) {
    for (int row = 0, rows; row < p->rows; row += rows) {
        rows = next_block(p->rows - row, BLOCK_ROWS);
        UNROLL
        for (int size = BLOCK_ROWS; size >= 1; size--)
            if (rows == size)
                multiply_block(p, row, column, size, vectors);
    }
}

static void multiply(const product *p) {
    int length = p->length / LANES;
    for (int column = 0, vectors; column < length; column += vectors) {
        vectors = next_block(length - column, BLOCK_VECTORS);
        UNROLL
        for (int size = BLOCK_VECTORS; size >= 1; size--)
            if (vectors == size)
                multiply_columns(p, column, size);
    }
}

/* Up to four columns; past the last, that one is repeated. */
INLINE void dot_block(dot_products p, int rows, int columns) {
    vector sums[DOT_ROWS][4] = {0};
    const real *left = p.left, *right = p.right, *end = left + p.length;
    for (; left < end; left += LANES, right += LANES) {
        UNROLL
        for (int j = 0; j < 4; j++) {
            vector column = *(const unaligned *)(right + (size_t)smaller(j, columns - 1) * p.stride);
            UNROLL
            for (int i = 0; i < rows; i++)
                sums[i][j] += *(const unaligned *)(left + (size_t)i * p.stride) * column;
        }
    }
    UNROLL
    for (int i = 0; i < rows; i++)
        add_sums(sums[i], columns, p.target + (size_t)i * p.target_stride, 1);
}

INLINE void dot_rows(dot_products p, int rows) {
    for (; p.columns >= 4; p.columns -= 4, p.target += 4) {
        dot_block(p, rows, 4);
        p.right = (const real *)p.right + 4 * p.stride;
    }
    if (p.columns == 2)
        dot_block(p, rows, 2);
    else if (p.columns > 0)
        dot_block(p, rows, p.columns);
}

static void add_dot_products(const dot_products *whole) {
    for (dot_products p = *whole; p.rows > 0;) {
        int rows = next_block(p.rows, DOT_ROWS);
        UNROLL
        for (int size = DOT_ROWS; size >= 1; size--)
            if (rows == size)
                dot_rows(p, size);
        p.rows -= rows;
        p.left = (const real *)p.left + (size_t)rows * p.stride;
        p.target += (size_t)rows * p.target_stride;
    }
}

#endif
