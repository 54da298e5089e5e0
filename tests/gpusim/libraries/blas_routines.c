/* The routines of cuBLAS, computed by the host's BLAS. */
#include <cblas.h>

#include "device/memory.h"
#include "libraries/blas.h"

/* Calls cblas_sNAME or cblas_dNAME. */
#define HOST_BLAS(call, name, ...) (is_single(call) ? cblas_s##name(__VA_ARGS__) : cblas_d##name(__VA_ARGS__))

static enum CBLAS_TRANSPOSE host_transpose(cublasOperation_t operation) {
    return operation == CUBLAS_OP_N ? CblasNoTrans : CblasTrans;
}

static enum CBLAS_UPLO host_triangle(cublasFillMode_t triangle) {
    return triangle == CUBLAS_FILL_MODE_LOWER ? CblasLower : CblasUpper;
}

/* An input that has these rows and columns once `operation` has been applied to it. */
static matrix input(const char *name, const void *address, cublasOperation_t operation, int rows, int columns,
                    int leading) {
    bool is_plain = operation == CUBLAS_OP_N;
    return (matrix){name, address, .rows = is_plain ? rows : columns, .columns = is_plain ? columns : rows,
                    .leading = leading};
}

static matrix output(const char *name, void *address, int rows, int columns, int leading) {
    return (matrix){name, address, .rows = rows, .columns = columns, .leading = leading, .is_written = true};
}

static matrix vector(const char *name, const void *address, int length, int increment) {
    return input(name, address, CUBLAS_OP_N, 1, length, increment);
}

static int inner_size(const routine *call) {
    return call->transpose_a == CUBLAS_OP_N ? call->matrices[0].columns : call->matrices[0].rows;
}

static void compute_gemm(const routine *call, const operands *x) {
    const matrix *m = call->matrices;
    HOST_BLAS(call, gemm, CblasColMajor, host_transpose(call->transpose_a), host_transpose(call->transpose_b),
              m[2].rows, m[2].columns, inner_size(call), x->alpha, x->data[0], m[0].leading, x->data[1],
              m[1].leading, x->beta, x->data[2], m[2].leading);
}

static void compute_gemv(const routine *call, const operands *x) {
    const matrix *m = call->matrices;
    HOST_BLAS(call, gemv, CblasColMajor, host_transpose(call->transpose_a), m[0].rows, m[0].columns, x->alpha,
              x->data[0], m[0].leading, x->data[1], m[1].leading, x->beta, x->data[2], m[2].leading);
}

static void compute_syrk(const routine *call, const operands *x) {
    const matrix *m = call->matrices;
    HOST_BLAS(call, syrk, CblasColMajor, host_triangle(call->triangle), host_transpose(call->transpose_a),
              m[1].rows, inner_size(call), x->alpha, x->data[0], m[0].leading, x->beta, x->data[1],
              m[1].leading);
}

static void compute_trsm(const routine *call, const operands *x) {
    const matrix *m = call->matrices;
    HOST_BLAS(call, trsm, CblasColMajor, call->side == CUBLAS_SIDE_LEFT ? CblasLeft : CblasRight,
              host_triangle(call->triangle), host_transpose(call->transpose_a),
              call->diagonal == CUBLAS_DIAG_UNIT ? CblasUnit : CblasNonUnit, m[1].rows, m[1].columns,
              x->alpha, x->data[0], m[0].leading, x->data[1], m[1].leading);
}

static void compute_dot(const routine *call, const operands *x) {
    const matrix *m = call->matrices;
    double sum = HOST_BLAS(call, dot, m[0].columns, x->data[0], m[0].leading, x->data[1], m[1].leading);
    store_real(call, call->host_result ? call->host_result : x->data[2], 0, sum);
}

/* One of the two terms of geam. With a factor of zero, the matrix is not read. */
static double scaled_entry(const routine *call, const operands *x, size_t which, size_t row, size_t column) {
    double factor = which == 0 ? x->alpha : x->beta;
    bool is_plain = (which == 0 ? call->transpose_a : call->transpose_b) == CUBLAS_OP_N;
    size_t leading = (size_t)call->matrices[which].leading;
    size_t index = is_plain ? column * leading + row : row * leading + column;
    return factor == 0 ? 0 : factor * load_real(call, x->data[which], index);
}

static void compute_geam(const routine *call, const operands *x) {
    const matrix *sum = &call->matrices[2];
    for (size_t column = 0; column < (size_t)sum->columns; column++) {
        for (size_t row = 0; row < (size_t)sum->rows; row++) {
            store_real(call, x->data[2], column * (size_t)sum->leading + row,
                       scaled_entry(call, x, 0, row, column) + scaled_entry(call, x, 1, row, column));
        }
    }
}

static matrix strided(matrix operand, long long stride) {
    operand.stride = stride;
    return operand;
}

/* A term of geam may be the output itself, unless it is transposed. With no factor, it may be NULL. */
static matrix summand(matrix operand, cublasOperation_t operation, const void *factor, size_t element) {
    static const double zero = 0;
    operand.may_be_output = operation == CUBLAS_OP_N;
    if (!operand.address && !is_device_address((uintptr_t)factor) && memcmp(factor, &zero, element) == 0) {
        operand.columns = 0;
    }
    return operand;
}

/* The entry points of both precisions. P is the letter that cuBLAS gives to one. */
typedef float real_S;
typedef double real_D;

#define SUBMIT(P, ...)                                                                                       \
    BEGIN_BLAS_CALL(IN_CONTEXT);                                                                             \
    return blas_submit(handle, (routine){.element = sizeof(real_##P), .alpha = alpha, __VA_ARGS__})

#define DEFINE_GEMM(P)                                                                                       \
    cublasStatus_t cublas##P##gemm_v2(cublasHandle_t handle, cublasOperation_t transa,                       \
                                      cublasOperation_t transb, int m, int n, int k, const real_##P *alpha,  \
                                      const real_##P *A, int lda, const real_##P *B, int ldb,                \
                                      const real_##P *beta, real_##P *C, int ldc) {                          \
        SUBMIT(P, .compute = compute_gemm, .beta = beta, .transpose_a = transa, .transpose_b = transb,       \
               .matrices = {input("A", A, transa, m, k, lda), input("B", B, transb, k, n, ldb),              \
                            output("C", C, m, n, ldc)});                                                     \
    }

#define DEFINE_BATCHED_GEMM(P)                                                                               \
    cublasStatus_t cublas##P##gemmStridedBatched(                                                            \
        cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k,      \
        const real_##P *alpha, const real_##P *A, int lda, long long strideA, const real_##P *B, int ldb,    \
        long long strideB, const real_##P *beta, real_##P *C, int ldc, long long strideC, int batchCount) {  \
        SUBMIT(P, .compute = compute_gemm, .beta = beta, .transpose_a = transa, .transpose_b = transb,       \
               .extra_batches = batchCount - 1,                                                              \
               .matrices = {strided(input("A", A, transa, m, k, lda), strideA),                              \
                            strided(input("B", B, transb, k, n, ldb), strideB),                              \
                            strided(output("C", C, m, n, ldc), strideC)});                                   \
    }

#define DEFINE_GEMV(P)                                                                                       \
    cublasStatus_t cublas##P##gemv_v2(cublasHandle_t handle, cublasOperation_t trans, int m, int n,          \
                                      const real_##P *alpha, const real_##P *A, int lda, const real_##P *x,  \
                                      int incx, const real_##P *beta, real_##P *y, int incy) {               \
        SUBMIT(P, .compute = compute_gemv, .beta = beta, .transpose_a = trans,                               \
               .matrices = {input("A", A, CUBLAS_OP_N, m, n, lda),                                           \
                            vector("x", x, trans == CUBLAS_OP_N ? n : m, incx),                              \
                            output("y", y, 1, trans == CUBLAS_OP_N ? m : n, incy)});                         \
    }

#define DEFINE_SYRK(P)                                                                                       \
    cublasStatus_t cublas##P##syrk_v2(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans, \
                                      int n, int k, const real_##P *alpha, const real_##P *A, int lda,       \
                                      const real_##P *beta, real_##P *C, int ldc) {                          \
        SUBMIT(P, .compute = compute_syrk, .beta = beta, .triangle = uplo, .transpose_a = trans,             \
               .matrices = {input("A", A, trans, n, k, lda), output("C", C, n, n, ldc)});                    \
    }

#define DEFINE_TRSM(P)                                                                                       \
    cublasStatus_t cublas##P##trsm_v2(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo,   \
                                      cublasOperation_t trans, cublasDiagType_t diag, int m, int n,          \
                                      const real_##P *alpha, const real_##P *A, int lda, real_##P *B,        \
                                      int ldb) {                                                             \
        int order = side == CUBLAS_SIDE_LEFT ? m : n;                                                        \
        SUBMIT(P, .compute = compute_trsm, .side = side, .triangle = uplo, .transpose_a = trans,             \
               .diagonal = diag,                                                                             \
               .matrices = {input("A", A, trans, order, order, lda), output("B", B, m, n, ldb)});            \
    }

#define DEFINE_GEAM(P)                                                                                       \
    cublasStatus_t cublas##P##geam(cublasHandle_t handle, cublasOperation_t transa,                          \
                                   cublasOperation_t transb, int m, int n, const real_##P *alpha,            \
                                   const real_##P *A, int lda, const real_##P *beta, const real_##P *B,      \
                                   int ldb, real_##P *C, int ldc) {                                          \
        SUBMIT(P, .compute = compute_geam, .beta = beta, .transpose_a = transa, .transpose_b = transb,       \
               .matrices = {summand(input("A", A, transa, m, n, lda), transa, alpha, sizeof *A),             \
                            summand(input("B", B, transb, m, n, ldb), transb, beta, sizeof *B),              \
                            output("C", C, m, n, ldc)});                                                     \
    }

#define DEFINE_DOT(P)                                                                                        \
    cublasStatus_t cublas##P##dot_v2(cublasHandle_t handle, int n, const real_##P *x, int incx,              \
                                     const real_##P *y, int incy, real_##P *result) {                        \
        BEGIN_BLAS_CALL(IN_CONTEXT);                                                                         \
        routine call = {.compute = compute_dot,                                                              \
                        .element = sizeof *x,                                                                \
                        .matrices = {vector("x", x, n, incx), vector("y", y, n, incy)}};                     \
        return blas_submit_reduction(handle, call, result);                                                  \
    }

#define IN_BOTH_PRECISIONS(DEFINE) DEFINE(S) DEFINE(D)

IN_BOTH_PRECISIONS(DEFINE_GEMM)
IN_BOTH_PRECISIONS(DEFINE_BATCHED_GEMM)
IN_BOTH_PRECISIONS(DEFINE_GEMV)
IN_BOTH_PRECISIONS(DEFINE_SYRK)
IN_BOTH_PRECISIONS(DEFINE_TRSM)
IN_BOTH_PRECISIONS(DEFINE_GEAM)
IN_BOTH_PRECISIONS(DEFINE_DOT)
