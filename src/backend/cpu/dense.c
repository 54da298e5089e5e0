/* Vectors and products of matrices. Work is cut into blocks that depend only on the sizes. */
#include "backend/cpu/device.h"

#include <limits.h>
#include <string.h>

enum {
    DOT_SUMS = 8,
    MULTIPLY_ENTRIES = 1 << 18, /* of the matrix, for one thread at a time */
    MULTIPLY_MIN_BLOCK = 256,
    GRAM_BLOCK = 192
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

const blas *cpu_blas(cpu_device *cpu, size_t largest) {
    if (cpu->status == PINN_OK && largest > INT_MAX)
        cpu->status = error_set(&cpu->failure, PINN_MACHINE_ERROR,
                                "a matrix of %zu rows or columns is too large", largest);
    if (cpu->status == PINN_OK)
        cpu->status = blas_prepare(&cpu->library, &cpu->failure);
    return cpu->status == PINN_OK ? &cpu->library : NULL;
}

void cpu_combine(backend *device, size_t count, double a, const double *x, double b, double *y) {
    if (cpu_has_failed(device))
        return;
    if (a == 0) {
        for (size_t i = 0; i < count; i++)
            y[i] = b == 0 ? 0 : b * y[i];
    } else if (b == 0) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            y[i] = a * x[i];
    } else {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            y[i] = a * x[i] + b * y[i];
    }
}

double cpu_dot(backend *device, size_t count, const double *x, const double *y) {
    if (cpu_has_failed(device))
        return 0;
    double sums[DOT_SUMS] = {0}, total = 0;
    size_t i = 0;
    for (; i + DOT_SUMS <= count; i += DOT_SUMS) {
        PORTABLE_UNROLL
        for (size_t k = 0; k < DOT_SUMS; k++)
            sums[k] += x[i + k] * y[i + k];
    }
    for (; i < count; i++)
        total += x[i] * y[i];
    for (size_t k = 0; k < DOT_SUMS; k++)
        total += sums[k];
    return total;
}

void cpu_copy_matrix(backend *device, size_t rows, size_t columns, const double *source,
                     size_t source_leading, double *target, size_t target_leading) {
    for (size_t column = 0; rows > 0 && column < columns && !cpu_has_failed(device); column++)
        memmove(target + column * target_leading, source + column * source_leading, rows * sizeof *target);
}

typedef struct multiplication {
    const blas *library;
    bool transpose;
    size_t length, depth, block; /* of y, of x, and of the part of y that is one item */
    double alpha, beta;
    const double *a, *x;
    double *y;
    size_t leading, count;
} multiplication;

static void multiply_block(void *context, int worker, size_t item) {
    const multiplication *m = context;
    size_t start = item * m->block;
    int length = (int)smaller(m->block, m->length - start), depth = (int)m->depth;
    int op = m->transpose ? BLAS_TRANSPOSED : BLAS_PLAIN;
    const double *a = m->a + (m->transpose ? start * m->leading : start);
    (void)worker;
    if (m->count == 1)
        m->library->gemv(BLAS_COLUMN_MAJOR, op, m->transpose ? depth : length, m->transpose ? length : depth,
                         m->alpha, a, (int)m->leading, m->x, 1, m->beta, m->y + start, 1);
    else
        m->library->gemm(BLAS_COLUMN_MAJOR, op, BLAS_PLAIN, length, (int)m->count, depth, m->alpha, a,
                         (int)m->leading, m->x, depth, m->beta, m->y + start, (int)m->length);
}

void cpu_multiply(backend *device, bool transpose, size_t rows, size_t columns, double alpha, const double *a,
                  size_t leading, size_t count, const double *x, double beta, double *y) {
    size_t length = transpose ? columns : rows, depth = transpose ? rows : columns;
    /* Some builds of OpenBLAS scale y by a beta of 0, which would keep a NaN. */
    if (depth == 0 || beta == 0)
        cpu_combine(device, length * count, 0, NULL, beta, y);
    const blas *library = cpu_blas(cpu_of(device), leading | columns | count);
    if (!library || length == 0 || depth == 0 || count == 0)
        return;
    size_t block = (MULTIPLY_ENTRIES / depth / MULTIPLY_MIN_BLOCK + 1) * MULTIPLY_MIN_BLOCK;
    multiplication m = {library, transpose, length, depth, block, alpha, beta, a, x, y, leading, count};
    pool_run(&cpu_of(device)->pool, (length + block - 1) / block, multiply_block, &m);
}

typedef struct gram_task {
    const blas *library;
    bool of_rows;
    size_t size, depth, blocks, leading;
    const double *a;
    double beta, *g;
} gram_task;

/* The blocks above the diagonal come first, since those on it take half as long. */
static void gram_block(void *context, int worker, size_t item) {
    const gram_task *task = context;
    size_t above = task->blocks * (task->blocks - 1) / 2, row = item, column = 1;
    if (item >= above)
        row = column = item - above;
    else
        while (row >= column)
            row -= column++;
    row *= GRAM_BLOCK;
    column *= GRAM_BLOCK;
    size_t step = task->of_rows ? 1 : task->leading;
    int height = (int)smaller(GRAM_BLOCK, task->size - row),
        width = (int)smaller(GRAM_BLOCK, task->size - column);
    int first = task->of_rows ? BLAS_PLAIN : BLAS_TRANSPOSED,
        second = task->of_rows ? BLAS_TRANSPOSED : BLAS_PLAIN;
    double *g = task->g + column * task->size + row;
    (void)worker;
    if (row == column)
        task->library->syrk(BLAS_COLUMN_MAJOR, BLAS_UPPER, first, width, (int)task->depth, 1,
                            task->a + row * step, (int)task->leading, task->beta, g, (int)task->size);
    else
        task->library->gemm(BLAS_COLUMN_MAJOR, first, second, height, width, (int)task->depth, 1,
                            task->a + row * step, (int)task->leading, task->a + column * step,
                            (int)task->leading, task->beta, g, (int)task->size);
}

void cpu_gram(backend *device, bool of_rows, size_t rows, size_t columns, const double *a, size_t leading,
              double beta, double *g) {
    size_t size = of_rows ? rows : columns, depth = of_rows ? columns : rows;
    for (size_t column = 0; (depth == 0 || beta == 0) && column < size; column++)
        cpu_combine(device, column + 1, 0, NULL, beta, g + column * size);
    const blas *library = cpu_blas(cpu_of(device), leading | columns);
    if (!library || size == 0 || depth == 0)
        return;
    size_t blocks = (size + GRAM_BLOCK - 1) / GRAM_BLOCK;
    gram_task task = {library, of_rows, size, depth, blocks, leading, a, beta == 0 ? 1 : beta, g};
    pool_run(&cpu_of(device)->pool, blocks * (blocks + 1) / 2, gram_block, &task);
}
