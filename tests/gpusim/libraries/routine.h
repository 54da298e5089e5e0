/* A call of cuBLAS or cuSOLVER, described so that one piece of code can check and queue them all. */
#ifndef GPUSIM_LIBRARIES_ROUTINE_H
#define GPUSIM_LIBRARIES_ROUTINE_H

#include <cublas_v2.h>

#include "driver/stream.h"

/* Column-major. A vector is one row, with its increment as the leading dimension. */
typedef struct matrix {
    const char *name; /* NULL for an unused operand */
    const void *address;
    int rows, columns, leading;
    long long stride; /* in elements, from one matrix of a batch to the next */
    size_t element;   /* 0 means that of the routine */
    bool is_written;
    bool may_be_output; /* an input that the routine can overwrite in place */
} matrix;

enum { MAX_MATRICES = 4 };

typedef struct routine routine;

/* What a routine computes with, for one matrix of its batch. */
typedef struct operands {
    void *data[MAX_MATRICES];
    double alpha, beta;
} operands;

struct routine {
    void (*compute)(const routine *call, const operands *values);
    size_t element; /* sizeof(float) or sizeof(double) */
    matrix matrices[MAX_MATRICES];
    int extra_batches; /* beyond the first; -1 for an empty batch */

    const void *alpha, *beta; /* NULL if the routine has none */
    bool scalars_on_device;
    double frozen_alpha, frozen_beta;
    void *host_result;

    cublasOperation_t transpose_a, transpose_b;
    cublasFillMode_t triangle;
    cublasSideMode_t side;
    cublasDiagType_t diagonal;
};

/* Checks the sizes and pointers, freezes the host's scalars, and queues the work. */
CUresult routine_submit(CUstream stream, const routine *call);

static inline bool is_single(const routine *call) {
    return call->element == sizeof(float);
}

double load_real(const routine *call, const void *array, size_t index);
void store_real(const routine *call, void *array, size_t index, double value);

#endif
