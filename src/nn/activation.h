/* The activations and their derivatives. Compiles as C11 and as CUDA. */
#ifndef PINN_NN_ACTIVATION_H
#define PINN_NN_ACTIVATION_H

#include "base/portable.h"

typedef enum activation { ACTIVATION_TANH, ACTIVATION_SIGMOID, ACTIVATION_SIN, ACTIVATION_SWISH } activation;

/* One more than CHANNEL_MAX_ORDER, for the reverse pass and for tangents. */
enum { ACTIVATION_MAX_ORDER = 7 };

/* Defines, for a scalar or vector type,
 *
 *     void name(activation kind, int order, real z, real *d)
 *
 * which sets d[k] to the k-th derivative at z, for k from 0 to `order`. The derivatives of tanh are
 * polynomials in t = tanh z and s = 1 - t^2. The sigmoid is (1 + tanh(z/2))/2, and swish is z times that.
 * The functions name_of_... do the same from values that the caller has kept. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define ACTIVATION_DEFINE(name, real, tanh_of, sin_of, cos_of)                                               \
    PORTABLE void name##_of_tanh(int order, real t, real *d) {                                               \
        real s = 1 - t * t;                                                                                  \
        d[0] = t;                                                                                            \
        if (order >= 1)                                                                                      \
            d[1] = s;                                                                                        \
        if (order >= 2)                                                                                      \
            d[2] = -2 * t * s;                                                                               \
        if (order >= 3)                                                                                      \
            d[3] = s * (4 - 6 * s);                                                                          \
        if (order >= 4)                                                                                      \
            d[4] = t * s * (24 * s - 8);                                                                     \
        if (order >= 5)                                                                                      \
            d[5] = s * (16 + s * (120 * s - 120));                                                           \
        if (order >= 6)                                                                                      \
            d[6] = t * s * (s * (480 - 720 * s) - 32);                                                       \
        if (order >= 7)                                                                                      \
            d[7] = s * (64 + s * (s * (6720 - 5040 * s) - 2016));                                            \
    }                                                                                                        \
    PORTABLE void name##_of_sigmoid(int order, real tanh_of_half, real *d) {                                 \
        name##_of_tanh(order, tanh_of_half, d);                                                              \
        d[0] = d[0] * 0.5F + 0.5F;                                                                           \
        PORTABLE_UNROLL                                                                                      \
        for (int k = 1; k <= ACTIVATION_MAX_ORDER; k++)                                                      \
            if (k <= order)                                                                                  \
                d[k] *= 1 / (float)(2 << k);                                                                 \
    }                                                                                                        \
    PORTABLE void name##_of_swish(int order, real z, real *d) {                                              \
        name##_of_sigmoid(order, tanh_of(z * 0.5F), d);                                                      \
        PORTABLE_UNROLL                                                                                      \
        for (int k = ACTIVATION_MAX_ORDER; k >= 1; k--)                                                      \
            if (k <= order)                                                                                  \
                d[k] = z * d[k] + (float)k * d[k - 1];                                                       \
        d[0] *= z;                                                                                           \
    }                                                                                                        \
    PORTABLE void name##_of_sin(int order, real sine, real cosine, real *d) {                                \
        d[0] = sine;                                                                                         \
        if (order >= 1)                                                                                      \
            d[1] = cosine;                                                                                   \
        PORTABLE_UNROLL                                                                                      \
        for (int k = 2; k <= ACTIVATION_MAX_ORDER; k++)                                                      \
            if (k <= order)                                                                                  \
                d[k] = -d[k - 2];                                                                            \
    }                                                                                                        \
    PORTABLE void name(activation kind, int order, real z, real *d) {                                        \
        if (kind == ACTIVATION_TANH)                                                                         \
            name##_of_tanh(order, tanh_of(z), d);                                                            \
        else if (kind == ACTIVATION_SIGMOID)                                                                 \
            name##_of_sigmoid(order, tanh_of(z * 0.5F), d);                                                  \
        else if (kind == ACTIVATION_SIN)                                                                     \
            name##_of_sin(order, sin_of(z), cos_of(z), d);                                                   \
        else                                                                                                 \
            name##_of_swish(order, z, d);                                                                    \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ACTIVATION_DEFINE(activation_derivatives_f64, double, tanh, sin, cos)
ACTIVATION_DEFINE(activation_derivatives_f32, float, tanhf, sinf, cosf)

#endif
