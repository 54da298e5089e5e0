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

/* What the loops over neurons need, copied so that it stays in registers. */
typedef struct channel_rule {
    activation kind;
    int channels;
    const int *ends;
    const channel_product *products;
    const real *coefficients;
} channel_rule;

/* Nearly all terms stop at second derivatives, so the passes are compiled for that order and for any. */
enum { USUAL_ORDER = 2 };

INLINE channel_rule rule_of(const layer_shape *shape, activation kind) {
    const planned_probe *planned = shape->probe;
    return (channel_rule){.kind = kind,
                          .channels = shape->channels,
                          .ends = planned->product_ends,
                          .products = planned->source->plan.products,
                          .coefficients = planned->coefficients};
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

INLINE void activate_values(layer_shape shape, activation kind, int width, const real *biases, vector *z,
                            vector *y) {
    for (int neuron = 0; neuron < width; neuron++, z += shape.stride, y += shape.stride)
        for (int at = 0; at < shape.vectors * shape.channels; at += shape.channels)
            activate_value(kind, z[at] + biases[neuron], &z[at], &y[at]);
}

/* The coefficient times the product's factors, without number `skipped`. */
INLINE vector product_without(channel_rule rule, int number, int order, const vector *z, int skipped) {
    vector result = vector_of(rule.coefficients[number]);
    for (int k = 0; k < order; k++)
        if (k != skipped)
            result *= z[rule.products[number].factors[k]];
    return result;
}

INLINE int order_of(channel_rule rule, int number, bool is_usual) {
    return is_usual ? USUAL_ORDER : rule.products[number].order;
}

INLINE void forward_element(channel_rule rule, bool is_usual, const vector *z, vector *y) {
    vector d[ACTIVATION_MAX_ORDER + 1];
    recall_derivatives(rule.kind, is_usual ? USUAL_ORDER : CHANNEL_MAX_ORDER, z, y, d);
    for (int c = 1, i = 0; c < rule.channels; c++) {
        vector sum = d[1] * z[c];
        for (; i < rule.ends[c]; i++) {
            int order = order_of(rule, i, is_usual);
            sum += d[order] * product_without(rule, i, order, z, -1);
        }
        y[c] = sum;
    }
}

/* Turns the adjoints of y into those of z, in place. A channel adds only to lower ones, which are done. */
INLINE void reverse_element(channel_rule rule, bool is_usual, const vector *z, const vector *y,
                            vector *adjoints) {
    vector d[ACTIVATION_MAX_ORDER + 1];
    recall_derivatives(rule.kind, is_usual ? USUAL_ORDER + 1 : ACTIVATION_MAX_ORDER, z, y, d);
    vector linear = {0}, value = d[1] * adjoints[0];
    for (int c = 1, i = 0; c < rule.channels; c++) {
        vector adjoint = adjoints[c];
        linear += adjoint * z[c];
        adjoints[c] = d[1] * adjoint;
        for (; i < rule.ends[c]; i++) {
            int order = order_of(rule, i, is_usual);
            const int *factors = rule.products[i].factors;
            value += d[order + 1] * adjoint * product_without(rule, i, order, z, -1);
            if (is_usual && factors[0] == factors[1])
                adjoints[factors[0]] +=
                    (d[order] + d[order]) * adjoint * product_without(rule, i, order, z, 1);
            else
                for (int k = 0; k < order; k++)
                    adjoints[factors[k]] += d[order] * adjoint * product_without(rule, i, order, z, k);
        }
    }
    adjoints[0] = value + d[2] * linear;
}

/* From the change of z to that of y. */
INLINE void tangent_element(channel_rule rule, const vector *z, const vector *y, const vector *dz,
                            vector *dy) {
    vector d[ACTIVATION_MAX_ORDER + 1];
    recall_derivatives(rule.kind, ACTIVATION_MAX_ORDER, z, y, d);
    dy[0] = d[1] * dz[0];
    for (int c = 1, i = 0; c < rule.channels; c++) {
        vector sum = d[1] * dz[c] + d[2] * dz[0] * z[c];
        for (; i < rule.ends[c]; i++) {
            int order = rule.products[i].order;
            sum += d[order + 1] * dz[0] * product_without(rule, i, order, z, -1);
            for (int k = 0; k < order; k++)
                sum += d[order] * dz[rule.products[i].factors[k]] * product_without(rule, i, order, z, k);
        }
        dy[c] = sum;
    }
}

INLINE void forward_elements(layer_shape shape, activation kind, bool is_usual, int width, const vector *z,
                             vector *y) {
    channel_rule rule = rule_of(&shape, kind);
    for (int neuron = 0; neuron < width; neuron++, z += shape.stride, y += shape.stride)
        for (int at = 0; at < shape.vectors * shape.channels; at += shape.channels)
            forward_element(rule, is_usual, z + at, y + at);
}

INLINE void reverse_elements(layer_shape shape, activation kind, bool is_usual, int width, const vector *z,
                             const vector *y, vector *adjoints) {
    channel_rule rule = rule_of(&shape, kind);
    for (int neuron = 0; neuron < width;
         neuron++, z += shape.stride, y += shape.stride, adjoints += shape.stride)
        for (int at = 0; at < shape.vectors * shape.channels; at += shape.channels)
            reverse_element(rule, is_usual, z + at, y + at, adjoints + at);
}

static void activate(const layer_shape *shape, activation kind, int width, const real *biases, vector *z,
                     vector *y) {
    UNROLL
    for (int known = ACTIVATION_TANH; known <= ACTIVATION_SWISH; known++)
        if ((int)kind == known)
            activate_values(*shape, (activation)known, width, biases, z, y);
    if (shape->channels == 1)
        return;
    if (shape->probe->source->plan.order > USUAL_ORDER)
        forward_elements(*shape, kind, false, width, z, y);
    else if (kind == ACTIVATION_TANH)
        forward_elements(*shape, ACTIVATION_TANH, true, width, z, y);
    else
        forward_elements(*shape, kind, true, width, z, y);
}

static void activate_reverse(const layer_shape *shape, activation kind, int width, const vector *z,
                             const vector *y, vector *adjoints) {
    if (shape->probe->source->plan.order > USUAL_ORDER)
        reverse_elements(*shape, kind, false, width, z, y, adjoints);
    else if (kind == ACTIVATION_TANH)
        reverse_elements(*shape, ACTIVATION_TANH, true, width, z, y, adjoints);
    else
        reverse_elements(*shape, kind, true, width, z, y, adjoints);
}

/* `biases` are those of the tangent, and are added to dz. */
static void activate_tangent(const layer_shape *shape, activation kind, int width, const real *biases,
                             const vector *z, const vector *y, vector *dz, vector *dy) {
    channel_rule rule = rule_of(shape, kind);
    for (int neuron = 0; neuron < width; neuron++)
        for (int v = 0; v < shape->vectors; v++) {
            size_t at = (size_t)neuron * shape->stride + (size_t)(v * shape->channels);
            dz[at] += biases[neuron];
            tangent_element(rule, z + at, y + at, dz + at, dy + at);
        }
}

#endif
