#include "pde/geometry/round.h"

#include <math.h>

enum { TAYLOR_TERMS = 11, LOG_HALVINGS = 6, LOG_TERMS = 6 };

/* The cosine for a first power of 0, and the sine for 1: to rounding, for an angle within pi/2. */
static expr taylor(expr_pool *pool, expr angle, int first_power) {
    double coefficients[TAYLOR_TERMS] = {1};
    for (int k = 1; k < TAYLOR_TERMS; k++)
        coefficients[k] = -coefficients[k - 1] / ((2 * k + first_power) * (2 * k + first_power - 1));
    expr squared = expr_multiply(pool, angle, angle), sum = EXPR_ZERO;
    for (int k = TAYLOR_TERMS - 1; k >= 0; k--)
        sum = expr_shift(pool, coefficients[k], expr_multiply(pool, squared, sum));
    return first_power ? expr_multiply(pool, angle, sum) : sum;
}

expr round_crowd(expr_pool *pool, expr u) {
    expr sine = taylor(pool, expr_scale(pool, M_PI_2, u), 1);
    return expr_binary(pool, OP_MIN, expr_multiply(pool, sine, sine), EXPR_ONE);
}

static void circle(expr_pool *pool, expr u, bool with_sines, expr *point) {
    expr half_angle = expr_scale(pool, M_PI, expr_shift(pool, -0.5, u));
    if (with_sines) {
        point[0] = expr_unary(pool, OP_COS, expr_scale(pool, 2, half_angle));
        point[1] = expr_unary(pool, OP_SIN, expr_scale(pool, 2, half_angle));
        return;
    }
    expr cosine = taylor(pool, half_angle, 0), sine = taylor(pool, half_angle, 1);
    point[0] = expr_multiply(pool, expr_subtract(pool, cosine, sine), expr_add(pool, cosine, sine));
    point[1] = expr_scale(pool, 2, expr_multiply(pool, cosine, sine));
}

/* -log(u), up to a constant factor: the series of atanh, after square roots have brought u near 1. */
static expr negative_log(expr_pool *pool, expr u) {
    for (int i = 0; i < LOG_HALVINGS; i++)
        u = expr_unary(pool, OP_SQRT, u);
    expr ratio = expr_divide(pool, expr_subtract(pool, EXPR_ONE, u), expr_shift(pool, 1, u));
    expr squared = expr_multiply(pool, ratio, ratio), sum = EXPR_ZERO;
    for (int k = LOG_TERMS - 1; k >= 0; k--)
        sum = expr_shift(pool, 1.0 / (2 * k + 1), expr_multiply(pool, squared, sum));
    return expr_multiply(pool, ratio, sum);
}

/* Normal numbers by Box and Muller's method, divided by their length. */
static void normal_direction(expr_pool *pool, int dimension, const expr *uniforms, bool with_sines,
                             expr *direction) {
    expr squared = EXPR_ZERO, pair[2], radius = EXPR_ZERO;
    for (int i = 0; i < dimension; i++) {
        if (i % 2 == 0) {
            circle(pool, uniforms[i], with_sines, pair);
            radius = expr_unary(pool, OP_SQRT, negative_log(pool, uniforms[i + 1]));
        }
        direction[i] = expr_multiply(pool, radius, pair[i % 2]);
        squared = expr_add(pool, squared, expr_multiply(pool, direction[i], direction[i]));
    }
    for (int i = 0; i < dimension; i++)
        direction[i] = expr_divide(pool, direction[i], expr_unary(pool, OP_SQRT, squared));
}

int round_parameter_count(int dimension) {
    return dimension <= 3 ? dimension - 1 : dimension + dimension % 2;
}

void round_direction(expr_pool *pool, int dimension, const expr *uniforms, bool with_sines, expr *direction) {
    if (dimension > 3) {
        normal_direction(pool, dimension, uniforms, with_sines, direction);
        return;
    }
    circle(pool, uniforms[dimension - 2], with_sines, direction);
    if (dimension == 2)
        return;
    /* Archimedes: slices of a sphere that are equally thick have equal areas. */
    expr height = uniforms[0], rest = expr_subtract(pool, EXPR_ONE, height);
    expr ring = expr_scale(pool, 2, expr_unary(pool, OP_SQRT, expr_multiply(pool, height, rest)));
    direction[0] = expr_multiply(pool, ring, direction[0]);
    direction[1] = expr_multiply(pool, ring, direction[1]);
    direction[2] = expr_subtract(pool, height, rest);
}
