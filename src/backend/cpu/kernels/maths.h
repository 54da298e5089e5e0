/* tanh, sin and cos of a vector, inline, since the networks spend much of their time in them. Each
 * reduces its argument to a short interval and is right to within a few last bits. */
#ifndef PINN_BACKEND_CPU_KERNELS_MATHS_H
#define PINN_BACKEND_CPU_KERNELS_MATHS_H

#include "backend/cpu/kernels/vector.h"

/* The HIGH and MIDDLE parts of pi/2 are so short that their products with the integers that occur here
 * are exact, even without a fused multiply-add. */
#if KERNEL_BITS == 32
enum { MANTISSA_BITS = 23, EXPONENT_BIAS = 127, SIN_DEGREE = 9, COS_DEGREE = 10 };
#define TANH_SATURATION 9.5F
#define SINE_LIMIT 4096.0F
#define HALF_PI_HIGH 0x1.922p0F
#define HALF_PI_MIDDLE (-0x1.2aep-18F)
#define HALF_PI_LOW (-0x1.de973ep-31F)
#else
enum { MANTISSA_BITS = 52, EXPONENT_BIAS = 1023, SIN_DEGREE = 17, COS_DEGREE = 16 };
#define TANH_SATURATION 19.5
#define SINE_LIMIT 1048576.0
#define HALF_PI_HIGH 0x1.921fb544p0
#define HALF_PI_MIDDLE 0x1.0b4611a6p-34
#define HALF_PI_LOW 0x1.3198a2e037073p-69
#endif

/* Adding this rounds to an integer, which is then in the low bits of the sum. */
#define ROUNDER ((real)((real_word)3 << (MANTISSA_BITS - 1)))

/* The sum of x^j/(first + 2j)!, up to the factorial of `last`. */
INLINE vector factorial_series(vector x, int first, int last) {
    static const double factorials[] = {1,
                                        1,
                                        2,
                                        6,
                                        24,
                                        120,
                                        720,
                                        5040,
                                        40320,
                                        362880,
                                        3628800,
                                        39916800,
                                        479001600,
                                        6227020800.,
                                        87178291200.,
                                        1307674368e3,
                                        20922789888e3,
                                        355687428096e3};
    vector sum = vector_of((real)(1 / factorials[last]));
    UNROLL
    for (int k = last - 2; k >= first; k -= 2)
        sum = sum * x + (real)(1 / factorials[k]);
    return sum;
}

/* With |x| = r + n*ln(2)/2, tanh r is p/q from Lambert's continued fraction. The addition formula then needs
 * only 2^n, and the whole takes one division. */
INLINE vector vector_tanh(vector x) {
    vector_bits sign = (vector_bits)x & (real_word)1 << (KERNEL_BITS - 1);
    vector size = vector_at_most((vector)((vector_bits)x ^ sign), TANH_SATURATION);
    const real rounder = ROUNDER + (EXPONENT_BIAS - 1);
    vector rounded = size * (real)(2 * M_LOG2E) + rounder;
    vector r = size - (rounded - rounder) * (real)(M_LN2 / 2), square = r * r;
#if KERNEL_BITS == 32
    vector p = r + r * square * (1.0F / 15), q = 1 + square * (6.0F / 15);
#else
    vector p = r + r * square * (1260.0 / 10395 + square * (21.0 / 10395));
    vector q = 1 + square * (4725.0 / 10395 + square * (210.0 / 10395 + square * (1.0 / 10395)));
#endif
    vector growth = (vector)((vector_bits)rounded << MANTISSA_BITS) - 0.5F; /* (2^n - 1)/2 */
    vector sum = p + q;
    return (vector)((vector_bits)((growth * sum + p) / (growth * sum + q)) | sign);
}

typedef struct sine_pair {
    vector sine, cosine;
} sine_pair;

/* Lanes whose argument is too large to be reduced in a few steps go through libm. */
static __attribute__((noinline, cold)) void mend_large_sines(const vector *x, sine_pair *pair) {
    for (int lane = 0; lane < LANES; lane++) {
        double angle = (*x)[lane];
        if (fabs(angle) > SINE_LIMIT) {
            pair->sine[lane] = (real)sin(angle);
            pair->cosine[lane] = (real)cos(angle);
        }
    }
}

INLINE sine_pair vector_sincos(vector x) {
    vector rounded = x * (real)M_2_PI + ROUNDER, n = rounded - ROUNDER;
    vector r = x - n * HALF_PI_HIGH - n * HALF_PI_MIDDLE - n * HALF_PI_LOW, step = -(r * r);
    vector sine = r + r * step * factorial_series(step, 3, SIN_DEGREE);
    vector cosine = factorial_series(step, 0, COS_DEGREE);
    /* Each quarter turn swaps the two, and each half turn changes a sign. */
    vector_bits turns = (vector_bits)rounded;
    vector_mask is_odd = -(vector_mask)(turns & 1);
    sine_pair pair = {
        (vector)((vector_bits)vector_select(is_odd, cosine, sine) ^ (turns & 2) << (KERNEL_BITS - 2)),
        (vector)((vector_bits)vector_select(is_odd, sine, cosine) ^ ((turns + 1) & 2) << (KERNEL_BITS - 2))};
    if (vector_any((vector_mask)(x * x > SINE_LIMIT * SINE_LIMIT))) {
        vector angles = x;
        sine_pair mended = pair;
        mend_large_sines(&angles, &mended);
        return mended;
    }
    return pair;
}

INLINE vector vector_sin(vector x) {
    return vector_sincos(x).sine;
}

INLINE vector vector_cos(vector x) {
    return vector_sincos(x).cosine;
}

#endif
