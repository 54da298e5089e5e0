#include "maths.h"

/* Thread i of n reads the pair i, and writes the value of function f to f * n + i. */
template <class real> __device__ void evaluate(real *values, const real *pairs) {
    int count = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x, f = 0;
    real x = pairs[2 * i], y = pairs[2 * i + 1];
#define UNARY(name, ulps) values[f++ * count + i] = name(x);
#define BINARY(name, ulps) values[f++ * count + i] = name(x, y);
    UNARY_FUNCTIONS(UNARY)
    BINARY_FUNCTIONS(BINARY)
}

extern "C" __global__ void in_f32(float *values, const float *pairs) {
    evaluate(values, pairs);
}

extern "C" __global__ void in_f64(double *values, const double *__restrict__ pairs) {
    evaluate(values, pairs);
}
