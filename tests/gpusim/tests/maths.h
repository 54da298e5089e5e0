/* The functions under test, for the kernel and the host alike, each with the error in units in the last
 * place that CUDA's manual allows it, as a float or as a double. */
#ifndef GPUSIM_TESTS_MATHS_H
#define GPUSIM_TESTS_MATHS_H

/* clang-format off */
#define UNARY_FUNCTIONS(X)                                                                                   \
    X(sin, 2) X(cos, 2) X(tan, 4) X(asin, 2) X(acos, 2) X(atan, 2) X(sinh, 3) X(cosh, 2) X(tanh, 2)          \
    X(exp, 2) X(expm1, 1) X(log, 1) X(log1p, 1) X(log2, 1) X(erf, 2) X(erfc, 5) X(cbrt, 1) X(sqrt, 0)        \
    X(floor, 0) X(ceil, 0) X(round, 0) X(rint, 0) X(trunc, 0) X(fabs, 0)

#define BINARY_FUNCTIONS(X)                                                                                  \
    X(pow, 4) X(atan2, 3) X(hypot, 3) X(fmod, 0) X(fmin, 0) X(fmax, 0) X(copysign, 0) X(nextafter, 0)
/* clang-format on */

#endif
