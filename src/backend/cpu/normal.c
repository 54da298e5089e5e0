/* The normal equations: their matrix, its Cholesky factor, and solves with that.
 *
 * Nearly all the work is dot products of columns, for which the networks' kernel is faster than DGEMM, since
 * it copies nothing for each block. OpenBLAS factors the small diagonal blocks and does the solves. */
#include "backend/cpu/slab.h"

enum { STRIPE = 12, GRAM_BLOCK = 96, CHOLESKY_ROWS = 32, CHOLESKY_COLUMNS = 96 };

/* Entry (i, j) of the packed `target` gains the dot product of the columns i and j of `source`. */
typedef struct column_products {
    const cpu_kernels *kernels;
    const double *source;
    size_t leading, depth;
    double *target;
    size_t size;
} column_products;

static void add_products(const column_products *p, size_t row, size_t rows, size_t column, size_t columns,
                         double *target, size_t target_leading) {
    for (size_t k = 0; k < p->depth; k += SLAB_ROWS)
        p->kernels->add_dot_products(&(dot_products){.left = p->source + column * p->leading + k,
                                                     .right = p->source + row * p->leading + k,
                                                     .stride = p->leading,
                                                     .target = target,
                                                     .target_stride = target_leading,
                                                     .rows = (int)columns,
                                                     .columns = (int)rows,
                                                     .length = (int)least(SLAB_ROWS, p->depth - k)});
}

static void add_rectangle(const column_products *p, size_t row, size_t rows, size_t column, size_t columns) {
    add_products(p, row, rows, column, columns, p->target + column * p->size + row, p->size);
}

/* A block on the diagonal, of which only the upper triangle is touched. */
static void add_triangle(const column_products *p, size_t start, size_t width) {
    for (size_t column = start; column < start + width; column += STRIPE) {
        size_t count = least(STRIPE, start + width - column);
        double square[STRIPE * STRIPE] = {0};
        add_rectangle(p, start, column - start, column, count);
        add_products(p, column, count, column, count, square, STRIPE);
        for (size_t j = 0; j < count; j++)
            for (size_t i = 0; i <= j; i++)
                p->target[(column + j) * p->size + column + i] += square[j * STRIPE + i];
    }
}

/* The blocks go along each row of them, so that consecutive ones share half of what they read. */
static void gram_block(void *context, int worker, size_t item) {
    const column_products *p = context;
    size_t row = 0;
    (void)worker;
    for (size_t length = blocks_in(p->size, GRAM_BLOCK); item >= length; length--, row += GRAM_BLOCK)
        item -= length;
    size_t column = row + item * GRAM_BLOCK, width = least(GRAM_BLOCK, p->size - column);
    if (item == 0)
        add_triangle(p, row, width);
    else
        add_rectangle(p, row, GRAM_BLOCK, column, width);
}

void cpu_gram(backend *device, bool of_rows, size_t rows, size_t columns, const double *a, size_t leading,
              double beta, double *g) {
    cpu_device *cpu = cpu_of(device);
    size_t size = of_rows ? rows : columns, blocks = blocks_in(size, GRAM_BLOCK);
    if (!cpu_reserve(cpu, &cpu->scratch, size, SLAB_LEADING * sizeof(double)))
        return;
    for (size_t column = 0; column < size; column++)
        cpu_scale(column + 1, beta, g + column * size);
    slab part = {.source = a,
                 .row_step = of_rows ? leading : 1,
                 .column_step = of_rows ? 1 : leading,
                 .total_rows = of_rows ? columns : rows,
                 .columns = size,
                 .values = cpu->scratch.bytes};
    while (slab_next(cpu, &part)) {
        column_products p = {
            cpu->kernels->f64, part.values, SLAB_LEADING, round_up(part.rows, LINE_DOUBLES), g, size};
        pool_run(&cpu->pool, blocks * (blocks + 1) / 2, gram_block, &p);
    }
}

/* R is made a block of rows at a time. The thread that has the first columns of a block goes on to factor
 * the next diagonal block, so each needs a single barrier. */
typedef struct cholesky_task {
    const cpu_device *cpu;
    const double *g;
    double shift, *r;
    size_t size, row; /* `row` starts the current block, whose diagonal part is done */
    bool has_failed;
} cholesky_task;

static column_products products_above(const cholesky_task *task, size_t row) {
    return (column_products){task->cpu->kernels->f64, task->r, task->size, row, task->r, task->size};
}

/* The kernel only adds, so blocks start from -G, and change their sign afterwards. */
static void negate(size_t count, const double *source, double *target) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        target[i] = -source[i];
}

static void factor_diagonal(cholesky_task *task, size_t start) {
    size_t size = task->size, width = least(CHOLESKY_ROWS, size - start), corner = start * (size + 1);
    double *block = task->r + corner;
    for (size_t j = 0; j < width; j++) {
        negate(j + 1, task->g + corner + j * size, block + j * size);
        block[j * (size + 1)] -= task->shift;
    }
    column_products p = products_above(task, start);
    add_triangle(&p, start, width);
    for (size_t j = 0; j < width; j++)
        negate(j + 1, block + j * size, block + j * size);
    int info = 0;
    task->cpu->library.potrf("U", &(int){(int)width}, block, &(int){(int)size}, &info, 1);
    task->has_failed = info != 0;
    /* OpenBLAS lets a NaN pass. */
    for (size_t j = 0; j < width; j++)
        task->has_failed |= !isfinite(block[j * (size + 1)]);
}

static void finish_columns(void *context, int worker, size_t item) {
    cholesky_task *task = context;
    size_t size = task->size, row = task->row, column = row + CHOLESKY_ROWS + item * CHOLESKY_COLUMNS;
    size_t width = least(CHOLESKY_COLUMNS, size - column), corner = column * size + row;
    (void)worker;
    for (size_t j = 0; j < width; j++)
        negate(CHOLESKY_ROWS, task->g + corner + j * size, task->r + corner + j * size);
    column_products p = products_above(task, row);
    add_rectangle(&p, row, CHOLESKY_ROWS, column, width);
    task->cpu->library.trsm(BLAS_COLUMN_MAJOR, BLAS_LEFT, BLAS_UPPER, BLAS_TRANSPOSED, BLAS_NON_UNIT,
                            CHOLESKY_ROWS, (int)width, -1, task->r + row * (size + 1), (int)size,
                            task->r + corner, (int)size);
    if (item == 0)
        factor_diagonal(task, column);
}

bool cpu_cholesky(backend *device, size_t size, const double *g, double shift, double *r) {
    cpu_device *cpu = cpu_of(device);
    if (!cpu_blas(cpu, size) || size == 0)
        return !cpu_has_failed(device);
    cholesky_task task = {.cpu = cpu, .g = g, .shift = shift, .r = r, .size = size};
    factor_diagonal(&task, 0);
    for (; !task.has_failed && task.row + CHOLESKY_ROWS < size; task.row += CHOLESKY_ROWS)
        pool_run(&cpu->pool, blocks_in(size - task.row - CHOLESKY_ROWS, CHOLESKY_COLUMNS), finish_columns,
                 &task);
    return !task.has_failed;
}

void cpu_solve_triangular(backend *device, bool transpose, size_t size, const double *r, size_t leading,
                          size_t count, double *x) {
    const blas *library = cpu_blas(cpu_of(device), leading | count);
    int op = transpose ? BLAS_TRANSPOSED : BLAS_PLAIN;
    if (!library || size == 0 || count == 0)
        return;
    if (count == 1)
        library->trsv(BLAS_COLUMN_MAJOR, BLAS_UPPER, op, BLAS_NON_UNIT, (int)size, r, (int)leading, x, 1);
    else
        library->trsm(BLAS_COLUMN_MAJOR, BLAS_LEFT, BLAS_UPPER, op, BLAS_NON_UNIT, (int)size, (int)count, 1,
                      r, (int)leading, x, (int)size);
}
