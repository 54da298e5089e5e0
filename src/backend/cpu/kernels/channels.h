/* A layer's activation, applied to all channels: forward, along a tangent, and in reverse. The formula is
 * in nn/channels.h.
 *
 * A layer is stored as [neuron][vector of points][channel], with `stride` vectors from one neuron to the
 * next. The forward pass overwrites channel 0 of its input z with a memo, from which, with channel 0 of its
 * output y, the activation's derivatives follow cheaply. */
#ifndef PINN_BACKEND_CPU_KERNELS_CHANNELS_H
#define PINN_BACKEND_CPU_KERNELS_CHANNELS_H

#include "backend/cpu/kernels/maths.h"
#include "backend/cpu/plan.h"

ACTIVATION_DEFINE(derivatives, vector, vector_tanh, vector_sin, vector_cos)

typedef struct layer_shape {
    const planned_probe *probe;
    int channels, vectors;
    size_t stride;
} layer_shape;

/* An activation of one layer. Passed by value, so that a constant field removes branches and unrolls loops.
 */
typedef struct activation_pass {
    activation kind;
    int width, channels, vectors, order;
    size_t stride;
    vector *z, *y;
    vector *adjoints; /* NULL going forward */
    const int *ends;
    const channel_product *products;
    const real *coefficients, *squares;
} activation_pass;

INLINE activation_pass pass_of(const layer_shape *shape, int layer, vector *z, vector *y) {
    const planned_probe *planned = shape->probe;
    return (activation_pass){.kind = planned->source->net.activations[layer],
                             .width = planned->source->net.widths[layer + 1],
                             .channels = shape->channels,
                             .vectors = shape->vectors,
                             .order = planned->source->plan.order,
                             .stride = shape->stride,
                             .z = z,
                             .y = y,
                             .ends = planned->product_ends,
                             .products = planned->source->plan.products,
                             .coefficients = planned->coefficients,
                             .squares = planned->squares};
}

INLINE void activate_value(activation kind, vector input, vector *memo, vector *y) {
    if (kind == ACTIVATION_SIN) {
        sine_pair pair = vector_sincos(input);
        *y = pair.sine;
        *memo = pair.cosine;
    } else if (kind == ACTIVATION_SIGMOID) {
        *memo = vector_tanh(input * 0.5F);
        derivatives_of_sigmoid(0, *memo, y);
    } else {
        derivatives(kind, 0, input, y);
        if (kind == ACTIVATION_SWISH)
            *memo = input;
    }
}

INLINE void recall_derivatives(activation kind, int order, const vector *memo, const vector *y, vector *d) {
    if (kind == ACTIVATION_TANH)
        derivatives_of_tanh(order, *y, d);
    else if (kind == ACTIVATION_SIN)
        derivatives_of_sin(order, *y, *memo, d);
    else if (kind == ACTIVATION_SIGMOID)
        derivatives_of_sigmoid(order, *memo, d);
    else
        derivatives(ACTIVATION_SWISH, order, *memo, d);
}

INLINE void activate_values(activation_pass pass, activation kind, const real *biases) {
    for (int neuron = 0; neuron < pass.width; neuron++, pass.z += pass.stride, pass.y += pass.stride) {
        real bias = biases[neuron];
        for (int at = 0; at < pass.vectors * pass.channels; at += pass.channels)
            activate_value(kind, pass.z[at] + bias, &pass.z[at], &pass.y[at]);
    }
}

/* With `squares`, only the last channel has products, and those are squares of other channels. */
INLINE void forward_squares(activation_pass pass, const vector *z, vector *y) {
    vector d[ACTIVATION_MAX_ORDER + 1], sum = {0};
    recall_derivatives(pass.kind, 2, z, y, d);
    int last = pass.channels - 1;
    UNROLL_SOME
    for (int c = 1; c < last; c++) {
        vector slope = z[c];
        sum += pass.squares[c] * slope * slope;
        y[c] = d[1] * slope;
    }
    y[last] = d[1] * z[last] + d[2] * sum;
}

INLINE void reverse_squares(activation_pass pass, const vector *z, const vector *y, vector *adjoints) {
    vector d[ACTIVATION_MAX_ORDER + 1], sum = {0};
    recall_derivatives(pass.kind, 3, z, y, d);
    int last = pass.channels - 1;
    if (last == 0) {
        adjoints[0] *= d[1];
        return;
    }
    vector top = adjoints[last], linear = top * z[last], twice = d[2] * (top + top);
    UNROLL_SOME
    for (int c = 1; c < last; c++) {
        vector slope = z[c], weighted = pass.squares[c] * slope, adjoint = adjoints[c];
        sum += weighted * slope;
        linear += adjoint * slope;
        adjoints[c] = d[1] * adjoint + twice * weighted;
    }
    adjoints[last] = d[1] * top;
    adjoints[0] = d[1] * adjoints[0] + d[2] * linear + d[3] * top * sum;
}

/* A product's coefficient times its factors, without number `skipped`. */
INLINE vector product_without(activation_pass pass, int number, const vector *z, int skipped) {
    vector result = vector_of(pass.coefficients[number]);
    for (int k = 0; k < pass.products[number].order; k++)
        if (k != skipped)
            result *= z[pass.products[number].factors[k]];
    return result;
}

INLINE void forward_products(activation_pass pass, const vector *z, vector *y) {
    vector d[ACTIVATION_MAX_ORDER + 1];
    recall_derivatives(pass.kind, pass.order < 2 ? 2 : pass.order, z, y, d);
    for (int c = 1, i = 0; c < pass.channels; c++) {
        vector sum = d[1] * z[c];
        for (; i < pass.ends[c]; i++)
            sum += d[pass.products[i].order] * product_without(pass, i, z, -1);
        y[c] = sum;
    }
}

/* Turns the adjoints of y into those of z, in place. A channel adds only to lower ones, which are done. */
INLINE void reverse_products(activation_pass pass, const vector *z, const vector *y, vector *adjoints) {
    vector d[ACTIVATION_MAX_ORDER + 1];
    recall_derivatives(pass.kind, pass.order < 2 ? 2 : pass.order + 1, z, y, d);
    vector linear = {0}, value = d[1] * adjoints[0];
    for (int c = 1, i = 0; c < pass.channels; c++) {
        vector adjoint = adjoints[c];
        linear += adjoint * z[c];
        adjoints[c] = d[1] * adjoint;
        for (; i < pass.ends[c]; i++) {
            int order = pass.products[i].order;
            value += d[order + 1] * adjoint * product_without(pass, i, z, -1);
            for (int k = 0; k < order; k++)
                adjoints[pass.products[i].factors[k]] += d[order] * adjoint * product_without(pass, i, z, k);
        }
    }
    adjoints[0] = value + d[2] * linear;
}

/* From the change of z to that of y. */
INLINE void tangent_products(activation_pass pass, const vector *z, const vector *y, const vector *dz,
                             vector *dy) {
    vector d[ACTIVATION_MAX_ORDER + 1];
    recall_derivatives(pass.kind, pass.order < 2 ? 2 : pass.order + 1, z, y, d);
    dy[0] = d[1] * dz[0];
    for (int c = 1, i = 0; c < pass.channels; c++) {
        vector sum = d[1] * dz[c] + d[2] * dz[0] * z[c];
        for (; i < pass.ends[c]; i++) {
            int order = pass.products[i].order;
            sum += d[order + 1] * dz[0] * product_without(pass, i, z, -1);
            for (int k = 0; k < order; k++)
                sum += d[order] * dz[pass.products[i].factors[k]] * product_without(pass, i, z, k);
        }
        dy[c] = sum;
    }
}

INLINE void run_elements(activation_pass pass, bool has_squares, bool is_reverse) {
    for (size_t row = 0; row < (size_t)pass.width * pass.stride; row += pass.stride) {
        size_t end = row + (size_t)(pass.vectors * pass.channels);
        for (size_t at = row; at < end; at += (size_t)pass.channels) {
            if (has_squares && is_reverse)
                reverse_squares(pass, pass.z + at, pass.y + at, pass.adjoints + at);
            else if (has_squares)
                forward_squares(pass, pass.z + at, pass.y + at);
            else if (is_reverse)
                reverse_products(pass, pass.z + at, pass.y + at, pass.adjoints + at);
            else
                forward_products(pass, pass.z + at, pass.y + at);
        }
    }
}

/* The value and derivatives up to a Laplacian in three variables have loops of their own, unrolled. */
enum { UNROLLED_CHANNELS = 5 };

INLINE void run_squares(activation_pass pass, activation kind, bool is_reverse) {
    pass.kind = kind;
    int channels = pass.channels;
    if (channels > UNROLLED_CHANNELS || kind == ACTIVATION_SWISH) {
        run_elements(pass, true, is_reverse);
        return;
    }
    UNROLL
    for (int known = is_reverse ? 1 : 2; known <= UNROLLED_CHANNELS; known++)
        if (channels == known) {
            pass.channels = known;
            run_elements(pass, true, is_reverse);
        }
}

INLINE void run_channels(activation_pass pass, bool is_reverse) {
    if (!pass.squares)
        run_elements(pass, false, is_reverse);
    else if (pass.kind == ACTIVATION_TANH)
        run_squares(pass, ACTIVATION_TANH, is_reverse);
    else if (pass.kind == ACTIVATION_SIN)
        run_squares(pass, ACTIVATION_SIN, is_reverse);
    else if (pass.kind == ACTIVATION_SIGMOID)
        run_squares(pass, ACTIVATION_SIGMOID, is_reverse);
    else
        run_squares(pass, ACTIVATION_SWISH, is_reverse);
}

OUTLINE void activate(const layer_shape *shape, int layer, const real *biases, vector *z, vector *y) {
    activation_pass pass = pass_of(shape, layer, z, y);
    UNROLL
    for (int known = ACTIVATION_TANH; known <= ACTIVATION_SWISH; known++)
        if ((int)pass.kind == known)
            activate_values(pass, (activation)known, biases);
    if (pass.channels > 1)
        run_channels(pass, false);
}

OUTLINE void activate_reverse(const layer_shape *shape, int layer, vector *z, vector *y, vector *adjoints) {
    activation_pass pass = pass_of(shape, layer, z, y);
    pass.adjoints = adjoints;
    run_channels(pass, true);
}

/* `biases` are those of the tangent, and are added to dz. */
OUTLINE void activate_tangent(const layer_shape *shape, int layer, const real *biases, vector *z, vector *y,
                              vector *dz, vector *dy) {
    activation_pass pass = pass_of(shape, layer, z, y);
    for (int neuron = 0; neuron < pass.width; neuron++)
        for (int v = 0; v < pass.vectors; v++) {
            size_t at = (size_t)neuron * pass.stride + (size_t)(v * pass.channels);
            dz[at] += biases[neuron];
            tangent_products(pass, z + at, y + at, dz + at, dy + at);
        }
}

#endif
