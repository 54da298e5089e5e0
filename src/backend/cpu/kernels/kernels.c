/* The kernels of one instruction set and precision; see ../CMakeLists.txt. The headers of this folder are
 * the parts of this one translation unit. */
#ifndef KERNEL_TABLE /* for tools that read this file by itself */
#define KERNEL_BASELINE
#define KERNEL_BITS 64
#define KERNEL_TABLE cpu_kernels_baseline_f64
#endif

#include "backend/cpu/kernels/tile.h"

static void narrow(size_t count, const double *source, float *target) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        target[i] = (float)source[i];
}

static void drain(size_t count, double *part, double *total, bool adds) {
    if (!adds)
        fill(total, count, 0);
#pragma omp simd
    for (size_t i = 0; i < count; i++) {
        total[i] += part[i];
        part[i] = 0;
    }
}

static bool is_finite(size_t count, const double *values) {
    double poison = 0;
#pragma omp simd reduction(+ : poison)
    for (size_t i = 0; i < count; i++)
        poison += 0 * values[i];
    return poison == 0;
}

static void adam(adam_step step, size_t count, const double *gradient, double *parameters, double *moments) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        parameters[i] = adam_advance(step, parameters[i], gradient[i], &moments[i], &moments[count + i]);
}

const cpu_kernels KERNEL_TABLE = {
    .run_tiles = run_tiles,
    .sum_nodes = sum_nodes,
    .multiply = multiply,
    .add_dot_products = add_dot_products,
    .narrow = narrow,
    .drain = drain,
    .is_finite = is_finite,
    .adam = adam,
};
