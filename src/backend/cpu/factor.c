/* Cholesky and QR factors, by blocks. In each round the threads bring the blocks on the right up to date,
 * and the one that has the first of them goes on to factor it, so a round needs a single barrier. */
#include "backend/cpu/device.h"

#include <string.h>

enum { CHOLESKY_BLOCK = 64, QR_PANEL = 64, QR_REFLECTORS = 32 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

typedef struct cholesky_task {
    const blas *library;
    size_t size, row; /* `row` starts the round's block of rows, whose diagonal block is done */
    double *r;
    bool has_failed;
} cholesky_task;

static void factor_diagonal(cholesky_task *task, size_t start) {
    int size = (int)task->size, width = (int)smaller(CHOLESKY_BLOCK, task->size - start), info = 0;
    double *above = task->r + start * task->size, *block = above + start;
    task->library->syrk(BLAS_COLUMN_MAJOR, BLAS_UPPER, BLAS_TRANSPOSED, width, (int)start, -1, above, size, 1,
                        block, size);
    task->library->potrf("U", &width, block, &size, &info, 1);
    task->has_failed = info != 0;
    /* OpenBLAS lets a NaN pass. */
    for (size_t i = 0; i < (size_t)width; i++)
        task->has_failed |= !isfinite(block[i * (task->size + 1)]);
}

static void finish_block(void *context, int worker, size_t item) {
    cholesky_task *task = context;
    size_t column = task->row + (item + 1) * CHOLESKY_BLOCK;
    int size = (int)task->size, width = (int)smaller(CHOLESKY_BLOCK, task->size - column);
    const double *left = task->r + task->row * task->size;
    double *right = task->r + column * task->size;
    (void)worker;
    task->library->gemm(BLAS_COLUMN_MAJOR, BLAS_TRANSPOSED, BLAS_PLAIN, CHOLESKY_BLOCK, width, (int)task->row,
                        -1, left, size, right, size, 1, right + task->row, size);
    task->library->trsm(BLAS_COLUMN_MAJOR, BLAS_LEFT, BLAS_UPPER, BLAS_TRANSPOSED, BLAS_NON_UNIT,
                        CHOLESKY_BLOCK, width, 1, left + task->row, size, right + task->row, size);
    if (item == 0)
        factor_diagonal(task, column);
}

bool cpu_cholesky(backend *device, size_t size, const double *g, double shift, double *r) {
    cholesky_task task = {.library = cpu_blas(cpu_of(device), size), .size = size, .r = r};
    if (!task.library || size == 0)
        return task.library != NULL;
    for (size_t column = 0; column < size; column++) {
        memmove(r + column * size, g + column * size, (column + 1) * sizeof *r);
        r[column * size + column] += shift;
    }
    factor_diagonal(&task, 0);
    for (; !task.has_failed && task.row + CHOLESKY_BLOCK < size; task.row += CHOLESKY_BLOCK)
        pool_run(&cpu_of(device)->pool, (size - task.row - 1) / CHOLESKY_BLOCK, finish_block, &task);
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

typedef struct qr_task {
    const blas *library;
    size_t size, rows, leading;
    size_t column; /* starts the round's panel, which is factored */
    bool is_triangular;
    double *r, *b;
    double *scratch; /* the T factors of two panels, then a work array for each worker */
} qr_task;

enum { QR_SCRATCH = QR_REFLECTORS * QR_PANEL };

/* A panel, in LAPACK's terms: B has `rows` rows in it, of which the last `slanted` are a triangle. */
typedef struct qr_panel {
    int width, rows, slanted, reflectors, size, leading;
    double *r, *b, *t;
} qr_panel;

static qr_panel panel_at(const qr_task *task, size_t column) {
    size_t width = smaller(QR_PANEL, task->size - column);
    return (qr_panel){.width = (int)width,
                      .rows = (int)(task->is_triangular ? column + width : task->rows),
                      .slanted = task->is_triangular ? (int)width : 0,
                      .reflectors = (int)smaller(QR_REFLECTORS, width),
                      .size = (int)task->size,
                      .leading = (int)task->leading,
                      .r = task->r + column * (task->size + 1),
                      .b = task->b + column * task->leading,
                      .t = task->scratch + column / QR_PANEL % 2 * QR_SCRATCH};
}

static double *work_of(const qr_task *task, int worker) {
    return task->scratch + (size_t)(2 + worker) * QR_SCRATCH;
}

static void factor_panel(const qr_task *task, int worker, size_t column) {
    qr_panel p = panel_at(task, column);
    int info = 0;
    task->library->tpqrt(&p.rows, &p.width, &p.slanted, &p.reflectors, p.r, &p.size, p.b, &p.leading, p.t,
                         &p.reflectors, work_of(task, worker), &info);
}

static void reflect_panel(void *context, int worker, size_t item) {
    const qr_task *task = context;
    size_t column = task->column + (item + 1) * QR_PANEL;
    qr_panel p = panel_at(task, task->column), next = panel_at(task, column);
    int info = 0;
    task->library->tpmqrt("L", "T", &p.rows, &next.width, &p.width, &p.slanted, &p.reflectors, p.b,
                          &p.leading, p.t, &p.reflectors, task->r + column * task->size + task->column,
                          &p.size, next.b, &p.leading, work_of(task, worker), &info, 1, 1);
    if (item == 0)
        factor_panel(task, worker, column);
}

void cpu_qr_append(backend *device, size_t size, double *r, size_t rows, double *b, size_t leading,
                   bool is_triangular) {
    cpu_device *cpu = cpu_of(device);
    const blas *library = cpu_blas(cpu, size | leading);
    if (!library || size == 0 || rows == 0 ||
        !cpu_reserve(cpu, &cpu->scratch, (size_t)(2 + cpu->pool.size) * QR_SCRATCH, sizeof(double)))
        return;
    qr_task task = {library, size, rows, leading, 0, is_triangular, r, b, cpu->scratch.bytes};
    factor_panel(&task, 0, 0);
    for (; task.column + QR_PANEL < size; task.column += QR_PANEL)
        pool_run(&cpu->pool, (size - task.column - 1) / QR_PANEL, reflect_panel, &task);
}
