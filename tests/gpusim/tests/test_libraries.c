/* The stand-ins for cuBLAS and cuSOLVER, on matrices small enough to check by eye. All are column-major. */
#include <cublas_v2.h>
#include <cusolverDn.h>

#include "rig.h"

#define N CUBLAS_OP_N
#define T CUBLAS_OP_T
#define LOWER CUBLAS_FILL_MODE_LOWER
#define ON_DEVICE(...)                                                                                       \
    as_pointer(device_array((const double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__})))
#define assert_holds(array, ...)                                                                             \
    check_contents(array, (const double[]){__VA_ARGS__}, LENGTH(((double[]){__VA_ARGS__})), __LINE__)

enum { WORKSPACE_BYTES = 4 << 20 };

static cublasHandle_t blas;
static cusolverDnHandle_t solver;
static void *workspace;
static const double one = 1;
static const double zero = 0;

static void check_contents(const double *array, const double *want, size_t count, int line) {
    double got[16];
    download(got, (uintptr_t)array, count * sizeof *got);
    for (size_t i = 0; i < count; i++) {
        check_near(got[i], want[i], 1e-14, __FILE__, line);
    }
}

static void *unwritten(size_t count) {
    return as_pointer(device_array(NULL, count * sizeof(double)));
}

static void products_are_column_major(void **state) {
    (void)state;
    const double *a = ON_DEVICE(1, 2, 3, 4, 5, 6); /* 2 by 3 */
    double *c = unwritten(4);
    int64_t before = rig.sim->counters().library_calls;
    assert_succeeds(cublasDgemm(blas, N, N, 2, 2, 3, &one, a, 2, a, 3, &zero, c, 2));
    assert_holds(c, 22, 28, 49, 64);
    assert_succeeds(cublasDgemm(blas, N, T, 2, 2, 3, &(double){2}, a, 2, a, 2, &one, c, 2));
    assert_holds(c, 92, 116, 137, 176);
    assert_succeeds(cublasDsyrk(blas, LOWER, N, 2, 3, &one, a, 2, &zero, c, 2));
    assert_holds(c, 35, 44, 137, 56);
    assert_succeeds(cublasDgemv(blas, T, 2, 3, &one, a, 2, a, 2, &zero, c, 1));
    assert_holds(c, 7, 15, 23, 56);
    assert_succeeds(cublasDgeam(blas, T, N, 2, 2, &one, a, 2, &(double){-1}, c, 2, c, 2));
    assert_holds(c, -6, -12, -21, -52);
    assert_succeeds(cublasDgeam(blas, T, N, 2, 2, &one, a, 2, &zero, NULL, 2, c, 2));
    assert_holds(c, 1, 3, 2, 4);
    assert_int_equal(rig.sim->counters().library_calls - before, 6);
}

static void batches_may_interleave(void **state) {
    (void)state;
    float values[] = {1, 2, 3, 4};
    const float want[] = {1, 3, 2, 6};
    const float *a = as_pointer(device_array(values, sizeof values));
    float *c = unwritten(2);
    const float alpha = 1;
    const float beta = 0;
    assert_succeeds(
        cublasSgemmStridedBatched(blas, N, N, 1, 2, 1, &alpha, a, 1, 2, a, 1, 0, &beta, c, 2, 1, 2));
    download(values, (uintptr_t)c, sizeof values);
    assert_memory_equal(values, want, sizeof want);
    assert_caught(cublasSgemmStridedBatched(blas, N, N, 1, 2, 1, &alpha, a, 1, 2, a, 1, 0, &beta, c, 1, 1, 2),
                  "the output C overlaps C");
    assert_caught(cublasSgemmStridedBatched(blas, N, N, 1, 2, 1, &alpha, a, 1, 4, a, 1, 0, &beta, c, 2, 1, 2),
                  "A is out of bounds");
}

static void bad_matrices_are_caught(void **state) {
    (void)state;
    double on_host[4] = {0};
    double *a = ON_DEVICE(1, 2, 3, 4, 5, 6);
    double *c = unwritten(4);
    assert_caught(cublasDgemm(blas, T, N, 2, 2, 3, &one, a, 2, a, 3, &zero, c, 2), "leading dimension of A");
    assert_caught(cublasDgemm(blas, N, N, 2, 2, -1, &one, a, 2, a, 3, &zero, c, 2), "negative size");
    assert_caught(cublasDgemm(blas, N, N, 2, 2, 2, &one, a, 2, a, 2, &zero, c, 3), "C is out of bounds");
    assert_caught(cublasDgemm(blas, N, N, 2, 2, 2, &one, a, 2, on_host, 2, &zero, c, 2), "B is not device");
    assert_caught(cublasDgemm(blas, N, N, 2, 2, 2, &one, a, 2, c, 2, &zero, a + 2, 2), "C overlaps A");
    assert_caught(cublasDgeam(blas, T, N, 2, 2, &one, c, 2, &one, a, 2, c, 2), "C overlaps A");
    assert_caught(cublasDdot(blas, 1, as_pointer((uintptr_t)a + 4), 1, a, 1, on_host), "x is misaligned");
}

static void the_pointer_mode_is_checked(void **state) {
    (void)state;
    double *x = ON_DEVICE(3, 4);
    double *result = unwritten(1);
    double on_host = 0;
    int64_t before = rig.sim->counters().synchronisations;
    assert_succeeds(cublasDdot(blas, 2, x, 1, x, 1, &on_host));
    assert_near(on_host, 25, 0);
    assert_int_equal(rig.sim->counters().synchronisations - before, 1);
    assert_caught(cublasDdot(blas, 2, x, 1, x, 1, result), "host pointer mode");
    assert_caught(cublasDgemv(blas, N, 1, 1, x, x, 1, x, 1, &zero, result, 1), "host pointer mode");

    assert_succeeds(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
    assert_caught(cublasDdot(blas, 2, x, 1, x, 1, &on_host), "the result is not device memory");
    assert_caught(cublasDgemv(blas, N, 1, 1, x, x, 1, x, 1, &zero, result, 1), "device pointer mode");
    assert_succeeds(cublasDdot(blas, 2, x, 1, x, 1, result));
    assert_succeeds(cublasDgemv(blas, N, 1, 1, x, x, 1, x, 1, x + 1, result, 1));
    assert_holds(result, 27 + 4 * 25);
    assert_succeeds(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
}

static void host_scalars_freeze_at_capture(void **state) {
    (void)state;
    const double *x = ON_DEVICE(3);
    double *y = ON_DEVICE(0);
    double alpha = 2;
    begin_capture();
    assert_succeeds(cublasDgemm(blas, N, N, 1, 1, 1, &alpha, x, 1, x, 1, &one, y, 1));
    CUgraphExec graph = end_capture();
    alpha = 100;
    assert_holds(y, 0);
    assert_succeeds(cuGraphLaunch(graph, rig.stream));
    assert_holds(y, 18);
    assert_succeeds(cuGraphExecDestroy(graph));
}

static void what_cannot_be_captured_is_caught(void **state) {
    (void)state;
    double *x = ON_DEVICE(3);
    double *y = unwritten(1);
    double on_host = 0;
    begin_capture();
    assert_caught(cublasDdot(blas, 1, x, 1, x, 1, &on_host), "during capture");
    assert_capture_broken();
    begin_capture();
    assert_caught(cusolverDnDpotrf(solver, LOWER, 1, x, 1, workspace, 1000, (int *)y), "during capture");
    assert_capture_broken();

    assert_succeeds(cublasSetStream(blas, rig.stream));
    begin_capture();
    assert_caught(cublasDgemm(blas, N, N, 1, 1, 1, &one, x, 1, x, 1, &zero, y, 1), "no workspace");
    assert_capture_broken();
    assert_caught(cublasSetWorkspace(blas, as_pointer((uintptr_t)workspace + 128), 1024), "misaligned");
    assert_succeeds(cublasSetWorkspace(blas, workspace, WORKSPACE_BYTES));
}

static int info_at(const int *address) {
    int info = 0;
    download(&info, (uintptr_t)address, sizeof info);
    return info;
}

static void cholesky_solves_a_system(void **state) {
    (void)state;
    double *a = ON_DEVICE(4, 2, -1, 10);
    double *b = ON_DEVICE(8, 22);
    int *info = unwritten(1);
    int size = 0;
    assert_succeeds(cusolverDnDpotrf_bufferSize(solver, LOWER, 2, a, 2, &size));
    assert_succeeds(cusolverDnDpotrf(solver, LOWER, 2, a, 2, workspace, size, info));
    assert_succeeds(
        cublasDtrsm(blas, CUBLAS_SIDE_LEFT, LOWER, N, CUBLAS_DIAG_NON_UNIT, 2, 1, &one, a, 2, b, 2));
    assert_succeeds(
        cublasDtrsm(blas, CUBLAS_SIDE_LEFT, LOWER, T, CUBLAS_DIAG_NON_UNIT, 2, 1, &one, a, 2, b, 2));
    assert_holds(a, 2, 1, -1, 3);
    assert_holds(b, 1, 2);
    assert_int_equal(info_at(info), 0);

    assert_succeeds(cusolverDnDpotrf(solver, LOWER, 2, ON_DEVICE(1, 2, 2, 1), 2, workspace, size, info));
    assert_int_equal(info_at(info), 2);
    assert_caught(cusolverDnDpotrf(solver, LOWER, 2, a, 2, workspace, size - 1, info), "the workspace has");
    assert_caught(cusolverDnDpotrf(solver, LOWER, 2, a, 2, workspace, size, &size), "devInfo is not device");
}

static void qr_gives_a_triangle_and_reflectors(void **state) {
    (void)state;
    double *a = ON_DEVICE(3, 4, 5, 0);
    double *tau = unwritten(2);
    int *info = unwritten(1);
    int size = 0;
    assert_succeeds(cusolverDnDgeqrf_bufferSize(solver, 2, 2, a, 2, &size));
    assert_succeeds(cusolverDnDgeqrf(solver, 2, 2, a, 2, tau, workspace, size, info));
    assert_holds(a, -5, 0.5, -3, -4);
    assert_holds(tau, 1.6, 0);
    assert_int_equal(info_at(info), 0);
}

static void library_calls_can_be_failed(void **state) {
    (void)state;
    cublasHandle_t other = NULL;
    rig.sim->fail_at(1, GPUSIM_FROM_THEN_ON);
    assert_int_equal(cublasCreate(&other), CUBLAS_STATUS_ALLOC_FAILED);
    assert_int_equal(cusolverDnSetStream(solver, rig.stream), CUSOLVER_STATUS_EXECUTION_FAILED);
    rig.sim->fail_at(0, GPUSIM_ONCE);
}

static int open_libraries(void **state) {
    rig_open(state);
    workspace = as_pointer(device_array(NULL, WORKSPACE_BYTES));
    return cublasCreate(&blas) || cublasSetStream(blas, rig.stream) ||
           cublasSetWorkspace(blas, workspace, WORKSPACE_BYTES) || cusolverDnCreate(&solver) ||
           cusolverDnSetStream(solver, rig.stream);
}

static int close_libraries(void **state) {
    return cusolverDnDestroy(solver) || cublasDestroy(blas) || rig_close(state);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(products_are_column_major),
                                       cmocka_unit_test(batches_may_interleave),
                                       cmocka_unit_test(bad_matrices_are_caught),
                                       cmocka_unit_test(the_pointer_mode_is_checked),
                                       cmocka_unit_test(host_scalars_freeze_at_capture),
                                       cmocka_unit_test(what_cannot_be_captured_is_caught),
                                       cmocka_unit_test(cholesky_solves_a_system),
                                       cmocka_unit_test(qr_gives_a_triangle_and_reflectors),
                                       cmocka_unit_test(library_calls_can_be_failed)};
    return cmocka_run_group_tests(tests, open_libraries, close_libraries);
}
