/* The dense algebra, against sums written out here. Sizes are unequal and leading dimensions loose. */
#include "device/suite.h"

enum { ROWS = 150, COLUMNS = 41, LEADING = 157, VECTORS = 3, ENTRIES = LEADING * COLUMNS };

static double entry_of(const double *matrix, size_t leading, bool transposed, size_t row, size_t column) {
    return transposed ? matrix[row * leading + column] : matrix[column * leading + row];
}

/* The packed product of an m-by-k and a k-by-n matrix, each of which may be stored transposed. */
static double *product(rig *bench, size_t m, size_t n, size_t k, const double *a, size_t a_leading,
                       bool a_transposed, const double *b, size_t b_leading, bool b_transposed) {
    double *c = rig_zeros(bench, m * n);
    for (size_t at = 0; at < m * n; at++)
        for (size_t i = 0; i < k; i++)
            c[at] += entry_of(a, a_leading, a_transposed, at % m, i) *
                     entry_of(b, b_leading, b_transposed, i, at / m);
    return c;
}

static double *upper_of(double *square, size_t size) {
    for (size_t at = 0; at < size * size; at++)
        if (at % size > at / size)
            square[at] = 0;
    return square;
}

static void check_vectors(rig *bench, const double *a, const double *on_gpu) {
    backend *gpu = bench->gpu;
    double *want = rig_zeros(bench, ENTRIES), squares = 0;
    for (size_t i = 0; i < ENTRIES; i++) {
        want[i] = NAN;
        squares += a[i] * a[i];
    }
    double *y = put(gpu, want, ENTRIES), *not_numbers = put(gpu, want, ENTRIES);
    gpu->run->combine(gpu, ENTRIES, 2, on_gpu, 0, y);
    gpu->run->combine(gpu, ENTRIES, 0, not_numbers, 4, y);
    gpu->run->combine(gpu, ENTRIES, 1, y, -0.5, y);
    assert_near(gpu->run->dot(gpu, ENTRIES, on_gpu, y), 4 * squares, 1e-12 * squares);
    assert_near(gpu->run->dot(gpu, 0, on_gpu, y), 0, 0);
    gpu->run->copy_matrix(gpu, ROWS, COLUMNS - 1, on_gpu, LEADING, y, ROWS + 1);
    for (size_t i = 0; i < ENTRIES; i++) {
        size_t row = i % (ROWS + 1), column = i / (ROWS + 1);
        want[i] = row < ROWS && column < COLUMNS - 1 ? a[column * LEADING + row] : 4 * a[i];
    }
    gpu->run->release(gpu, not_numbers);
    expect_same("combine and copy", take(bench, gpu, y, ENTRIES), want, ENTRIES);
}

static void check_products(rig *bench, const double *a, const double *on_gpu, bool transposed) {
    backend *gpu = bench->gpu;
    size_t m = transposed ? COLUMNS : ROWS, k = transposed ? ROWS : COLUMNS;
    double *x = rig_noise(bench, k * VECTORS, 1, 1), *old = rig_noise(bench, m * m, 2, 1);
    double *x_on_gpu = put(gpu, x, k * VECTORS), *y = put(gpu, old, m * VECTORS), *g = put(gpu, old, m * m);
    gpu->run->multiply(gpu, transposed, ROWS, COLUMNS, 2, on_gpu, LEADING, VECTORS, x_on_gpu, -1, y);
    gpu->run->gram(gpu, !transposed, ROWS, COLUMNS, on_gpu, LEADING, 0.5, g);
    gpu->run->release(gpu, x_on_gpu);

    double *want = product(bench, m, VECTORS, k, a, LEADING, transposed, x, k, false);
    for (size_t i = 0; i < m * VECTORS; i++)
        want[i] = 2 * want[i] - old[i];
    expect_close("multiply", take(bench, gpu, y, m * VECTORS), want, m * VECTORS, 1e-13);
    want = product(bench, m, m, k, a, LEADING, transposed, a, LEADING, !transposed);
    for (size_t i = 0; i < m * m; i++)
        want[i] += 0.5 * old[i];
    expect_close("gram", upper_of(take(bench, gpu, g, m * m), m), upper_of(want, m), m * m, 1e-13);
}

void vectors_and_products_match(void **state) {
    rig *bench = *state;
    double *a = rig_noise(bench, ENTRIES, 0, 1), *on_gpu = put(bench->gpu, a, ENTRIES);
    check_vectors(bench, a, on_gpu);
    check_products(bench, a, on_gpu, false);
    check_products(bench, a, on_gpu, true);
    bench->gpu->run->release(bench->gpu, on_gpu);
}

enum { SQUARE = COLUMNS * COLUMNS, SOLVED = COLUMNS * VECTORS };

static void expect_factor_of(rig *bench, const char *what, const double *r, const double *want) {
    expect_close(what, product(bench, COLUMNS, COLUMNS, COLUMNS, r, COLUMNS, true, r, COLUMNS, false), want,
                 SQUARE, 1e-13);
}

static void check_cholesky(rig *bench, const double *gram, const double *shifted) {
    backend *gpu = bench->gpu;
    double *g = put(gpu, gram, SQUARE), *r = put(gpu, gram, SQUARE);
    double *b = rig_noise(bench, SOLVED, 3, 1), *x = put(gpu, b, SOLVED);
    assert_false(gpu->run->cholesky(gpu, COLUMNS, g, -1e3, r));
    assert_false(gpu->run->cholesky(gpu, COLUMNS, g, NAN, r));
    assert_true(gpu->run->cholesky(gpu, COLUMNS, g, 4, r));
    gpu->run->solve_triangular(gpu, true, COLUMNS, r, COLUMNS, VECTORS, x);
    gpu->run->solve_triangular(gpu, false, COLUMNS, r, COLUMNS, VECTORS, x);
    expect_same("the matrix that was factored", take(bench, gpu, g, SQUARE), gram, SQUARE);
    expect_factor_of(bench, "Cholesky", upper_of(take(bench, gpu, r, SQUARE), COLUMNS), shifted);
    x = take(bench, gpu, x, SOLVED);
    expect_close("solve",
                 product(bench, COLUMNS, VECTORS, COLUMNS, shifted, COLUMNS, false, x, COLUMNS, false), b,
                 SOLVED, 1e-12);
}

/* Fewer rows than columns, then the rest, then a damping triangle. */
static void check_qr(rig *bench, const double *a, const double *shifted) {
    enum { FEW = 10 };
    backend *gpu = bench->gpu;
    double *damping = rig_zeros(bench, SQUARE);
    double *r = put(gpu, damping, SQUARE), *b = put(gpu, a, ENTRIES);
    for (size_t i = 0; i < COLUMNS; i++)
        damping[i * COLUMNS + i] = 2;
    double *triangle = put(gpu, damping, SQUARE);
    gpu->run->qr_append(gpu, COLUMNS, r, FEW, b, LEADING, false);
    gpu->run->qr_append(gpu, COLUMNS, r, ROWS - FEW, b + FEW, LEADING, false);
    gpu->run->qr_append(gpu, COLUMNS, r, COLUMNS, triangle, COLUMNS, true);
    gpu->run->release(gpu, b);
    gpu->run->release(gpu, triangle);
    r = take(bench, gpu, r, SQUARE);
    expect_factor_of(bench, "QR", r, shifted);
    expect_factor_of(bench, "QR's upper triangle", upper_of(r, COLUMNS), shifted);
}

void factorisations_match(void **state) {
    rig *bench = *state;
    double *a = rig_noise(bench, ENTRIES, 0, 1);
    double *gram = product(bench, COLUMNS, COLUMNS, ROWS, a, LEADING, true, a, LEADING, false);
    double *shifted = product(bench, COLUMNS, COLUMNS, ROWS, a, LEADING, true, a, LEADING, false);
    for (size_t i = 0; i < COLUMNS; i++)
        shifted[i * COLUMNS + i] += 4;
    check_cholesky(bench, upper_of(gram, COLUMNS), shifted);
    check_qr(bench, a, shifted);
}
