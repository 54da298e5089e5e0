#include "output/export/onnx_math.h"

#include <math.h>

static tensor add(onnx_graph *g, tensor a, tensor b) {
    return onnx_binary(g, "Add", a, b);
}

static tensor subtract(onnx_graph *g, tensor a, tensor b) {
    return onnx_binary(g, "Sub", a, b);
}

static tensor multiply(onnx_graph *g, tensor a, tensor b) {
    return onnx_binary(g, "Mul", a, b);
}

static tensor divide(onnx_graph *g, tensor a, tensor b) {
    return onnx_binary(g, "Div", a, b);
}

static tensor plus(onnx_graph *g, double constant, tensor a) {
    return add(g, onnx_number(g, constant), a);
}

static tensor minus(onnx_graph *g, double constant, tensor a) {
    return subtract(g, onnx_number(g, constant), a);
}

static tensor times(onnx_graph *g, double constant, tensor a) {
    return multiply(g, onnx_number(g, constant), a);
}

static tensor is_below(onnx_graph *g, tensor a, double limit) {
    return onnx_binary(g, "Less", a, onnx_number(g, limit));
}

static tensor choose(onnx_graph *g, tensor condition, tensor a, tensor b) {
    return onnx_node(g, "Where", 3, (tensor[]){condition, a, b}, NULL, 0);
}

static tensor truth(onnx_graph *g, tensor a) {
    return onnx_cast(g, a, ONNX_BOOL);
}

static tensor number(onnx_graph *g, tensor condition) {
    return onnx_cast(g, condition, ONNX_DOUBLE);
}

/* 1 - 2 sin(x/2)^2. Unlike sin(x + pi/2), it loses nothing as x grows. */
static tensor cosine(onnx_graph *g, tensor x) {
    tensor half = onnx_unary(g, "Sin", times(g, 0.5, x));
    return minus(g, 1, times(g, 2, multiply(g, half, half)));
}

static tensor hyperbolic_cosine(onnx_graph *g, tensor x) {
    return times(g, 0.5, add(g, onnx_unary(g, "Exp", x), onnx_unary(g, "Exp", onnx_unary(g, "Neg", x))));
}

static tensor round_down(onnx_graph *g, tensor x) {
    tensor nearest = onnx_unary(g, "Round", x);
    return subtract(g, nearest, number(g, onnx_binary(g, "Less", x, nearest)));
}

/* For 0 <= t <= 1. Halving the angle twice leaves t < 0.2, where 12 terms of the series are enough. */
static tensor small_arctangent(onnx_graph *g, tensor t) {
    for (int halving = 0; halving < 2; halving++)
        t = divide(g, t, plus(g, 1, onnx_unary(g, "Sqrt", plus(g, 1, multiply(g, t, t)))));
    tensor square = multiply(g, t, t);
    tensor sum = onnx_number(g, 1.0 / 23);
    for (int power = 21; power >= 1; power -= 2)
        sum = minus(g, 1.0 / power, multiply(g, square, sum));
    return times(g, 4, multiply(g, t, sum));
}

/* True for -0 too, which atan2 tells from 0. */
static tensor has_minus_sign(onnx_graph *g, tensor x) {
    return is_below(g, add(g, x, divide(g, onnx_number(g, 1), x)), 0);
}

static tensor angle(onnx_graph *g, tensor y, tensor x) {
    tensor rise = onnx_unary(g, "Abs", y);
    tensor run = onnx_unary(g, "Abs", x);
    tensor is_steep = onnx_binary(g, "Less", run, rise);
    tensor smaller = choose(g, is_steep, run, rise);
    tensor larger = choose(g, is_steep, rise, run);
    larger = choose(g, truth(g, larger), larger, onnx_number(g, 1));
    tensor result = small_arctangent(g, divide(g, smaller, larger));
    result = choose(g, is_steep, minus(g, M_PI_2, result), result);
    result = choose(g, has_minus_sign(g, x), minus(g, M_PI, result), result);
    return choose(g, has_minus_sign(g, y), onnx_unary(g, "Neg", result), result);
}

static tensor other_leg(onnx_graph *g, tensor x) {
    return onnx_unary(g, "Sqrt", multiply(g, minus(g, 1, x), plus(g, 1, x)));
}

/* Below the seam erf(x) = G*(1 + 2x^2/3*(1 + 2x^2/5*(...))), with G = 2x exp(-x^2)/sqrt(pi). Above it,
 * erfc(x) = G/(2x^2 + 1 - 1*2/(2x^2 + 5 - 3*4/(2x^2 + 9 - ...))). Both are good to 1e-16 at the seam. */
static tensor error_function(onnx_graph *g, tensor x, bool is_complement) {
    enum { SERIES_TERMS = 26, FRACTION_TERMS = 48 };
    const double seam = 1.5;
    const double vanishing = 30;
    tensor size = onnx_unary(g, "Abs", x);
    tensor is_huge = onnx_binary(g, "Less", onnx_number(g, vanishing), size);
    size = choose(g, is_huge, onnx_number(g, vanishing), size);
    tensor square = multiply(g, size, size);
    tensor twice = times(g, 2, square);
    tensor gauss =
        multiply(g, times(g, M_2_SQRTPI, size), onnx_unary(g, "Exp", onnx_unary(g, "Neg", square)));

    tensor series = onnx_number(g, 1);
    for (int n = SERIES_TERMS; n >= 1; n--)
        series = plus(g, 1, times(g, 1.0 / (2 * n + 1), multiply(g, twice, series)));
    tensor near = multiply(g, gauss, series);
    tensor fraction = plus(g, 4 * FRACTION_TERMS + 1, twice);
    for (int n = FRACTION_TERMS; n >= 1; n--)
        fraction = subtract(g, plus(g, 4 * n - 3, twice),
                            divide(g, onnx_number(g, (2.0 * n - 1) * 2 * n), fraction));
    tensor far = divide(g, gauss, fraction);

    tensor is_near = is_below(g, size, seam);
    if (!is_complement)
        return multiply(g, onnx_unary(g, "Sign", x), choose(g, is_near, near, minus(g, 1, far)));
    tensor tail = choose(g, is_near, minus(g, 1, near), far);
    return choose(g, is_below(g, x, 0), minus(g, 2, tail), tail);
}

static const char *operator_name(operation op) {
    static const char *const names[OP_IF + 1] = {
        [OP_NEGATE] = "Neg",    [OP_ABS] = "Abs",   [OP_SIGN] = "Sign",    [OP_SQRT] = "Sqrt",
        [OP_EXP] = "Exp",       [OP_LOG] = "Log",   [OP_SIN] = "Sin",      [OP_TANH] = "Tanh",
        [OP_HOLD] = "Identity", [OP_ADD] = "Add",   [OP_SUBTRACT] = "Sub", [OP_MULTIPLY] = "Mul",
        [OP_DIVIDE] = "Div",    [OP_POWER] = "Pow", [OP_MIN] = "Min",      [OP_MAX] = "Max"};
    return names[op];
}

tensor onnx_operation(onnx_graph *graph, operation op, tensor a, tensor b, tensor c) {
    switch (op) {
    case OP_FLOOR:
        return round_down(graph, a);
    case OP_COS:
        return cosine(graph, a);
    case OP_TAN:
        return divide(graph, onnx_unary(graph, "Sin", a), cosine(graph, a));
    case OP_ASIN:
        return angle(graph, a, other_leg(graph, a));
    case OP_ACOS:
        return angle(graph, other_leg(graph, a), a);
    case OP_ATAN:
        return angle(graph, a, onnx_number(graph, 1));
    case OP_ATAN2:
        return angle(graph, a, b);
    case OP_SINH:
        return multiply(graph, onnx_unary(graph, "Tanh", a), hyperbolic_cosine(graph, a));
    case OP_COSH:
        return hyperbolic_cosine(graph, a);
    case OP_ERF:
    case OP_ERFC:
        return error_function(graph, a, op == OP_ERFC);
    case OP_LESS:
    case OP_LESS_EQUAL:
        return number(graph, onnx_binary(graph, op == OP_LESS ? "Less" : "LessOrEqual", a, b));
    case OP_NOT:
        return number(graph, onnx_unary(graph, "Not", truth(graph, a)));
    case OP_AND:
    case OP_OR:
        return number(graph,
                      onnx_binary(graph, op == OP_AND ? "And" : "Or", truth(graph, a), truth(graph, b)));
    case OP_IF:
        return choose(graph, truth(graph, a), b, c);
    default:
        return onnx_node(graph, operator_name(op), operation_arity(op), (tensor[]){a, b}, NULL, 0);
    }
}
