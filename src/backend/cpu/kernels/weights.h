/* From a layer's adjoints and inputs to the derivatives with respect to its weights and biases: summed
 * over a tile's points for a gradient, or point by point for a Jacobian. */
#ifndef PINN_BACKEND_CPU_KERNELS_WEIGHTS_H
#define PINN_BACKEND_CPU_KERNELS_WEIGHTS_H

#include "backend/cpu/kernels/channels.h"
#include "backend/cpu/kernels/products.h"

/* Where derivatives go: target[parameter] for a gradient, target[parameter*leading + point] for a Jacobian.
 */
typedef struct sink {
    double *target;
    size_t leading; /* 0 for a gradient */
    int points;
    bool adds; /* a gradient always does */
} sink;

typedef struct layer_pass {
    int inputs, outputs;
    const vector *adjoints;
    const vector *below; /* the layer's input; for the first layer, [feed][vector of points] */
    bool is_first;
} layer_pass;

/* The first layer's input is sparse, so its weights go a feature at a time, four neurons together. */
static void sum_first_weights(const layer_shape *shape, const layer_pass *layer, double *gradient) {
    const planned_probe *planned = shape->probe;
    int channels = shape->channels, vectors = shape->vectors;
    for (int neuron = 0; neuron < layer->outputs; neuron += 4) {
        int count = smaller(layer->outputs - neuron, 4);
        const vector *rows[4];
        UNROLL
        for (int j = 0; j < 4; j++)
            rows[j] = layer->adjoints + (size_t)(neuron + smaller(j, count - 1)) * shape->stride;
        for (int feature = 0, i = 0; feature < layer->inputs; feature++) {
            vector sums[4] = {0};
            for (; i < planned->feature_ends[feature]; i++) {
                int feed = planned->feeds_by_feature[i], at = planned->source->feeds[feed].channel;
                const vector *x = layer->below + (size_t)feed * (size_t)vectors;
                for (int v = 0; v < vectors; v++, at += channels) {
                    UNROLL
                    for (int j = 0; j < 4; j++)
                        sums[j] += rows[j][at] * x[v];
                }
            }
            add_sums(sums, count, gradient + (size_t)neuron * (size_t)layer->inputs + feature,
                     (size_t)layer->inputs);
        }
    }
}

static void sum_biases(const layer_shape *shape, const layer_pass *layer, double *gradient) {
    for (int neuron = 0; neuron < layer->outputs; neuron += 4) {
        int count = smaller(layer->outputs - neuron, 4);
        vector sums[4] = {0};
        for (int at = 0; at < shape->vectors * shape->channels; at += shape->channels) {
            UNROLL
            for (int j = 0; j < 4; j++)
                sums[j] +=
                    layer->adjoints[(size_t)(neuron + smaller(j, count - 1)) * shape->stride + (size_t)at];
        }
        add_sums(sums, count, gradient + neuron, 1);
    }
}

static void sum_layer(const layer_shape *shape, const layer_pass *layer, double *gradient) {
    if (layer->is_first)
        sum_first_weights(shape, layer, gradient);
    else
        add_dot_products(&(dot_products){.left = layer->adjoints,
                                         .right = layer->below,
                                         .stride = shape->stride * LANES,
                                         .target = gradient,
                                         .target_stride = (size_t)layer->inputs,
                                         .rows = layer->outputs,
                                         .columns = layer->inputs,
                                         .length = shape->vectors * shape->channels * LANES});
    sum_biases(shape, layer, gradient + (size_t)layer->inputs * (size_t)layer->outputs);
}

/* Writes the derivatives at vector v of the points into a column of the Jacobian. */
INLINE void emit(sink out, double *column, int v, vector value) {
    column += (size_t)v * LANES;
    int count = out.points - v * LANES;
    if (count >= LANES) {
        if (out.adds)
            *(widened *)column += __builtin_convertvector(value, widened);
        else
            vector_to_doubles(value, column);
        return;
    }
    double lanes[LANES];
    vector_to_doubles(value, lanes);
    UNROLL
    for (int lane = 0; lane < LANES - 1; lane++)
        if (lane < count)
            column[lane] = out.adds ? column[lane] + lanes[lane] : lanes[lane];
}

static void emit_first_weights(const layer_shape *shape, const layer_pass *layer, const vector *adjoints,
                               sink out) {
    const planned_probe *planned = shape->probe;
    for (int feature = 0, start = 0; feature < layer->inputs; feature++, out.target += out.leading) {
        int end = planned->feature_ends[feature];
        for (int v = 0; v < shape->vectors; v++) {
            vector sum = {0};
            for (int i = start; i < end; i++) {
                int feed = planned->feeds_by_feature[i];
                sum += adjoints[v * shape->channels + planned->source->feeds[feed].channel] *
                       layer->below[feed * shape->vectors + v];
            }
            emit(out, out.target, v, sum);
        }
        start = end;
    }
}

INLINE vector channel_sum(int channels, const vector *adjoints, const vector *below) {
    vector sum = adjoints[0] * below[0];
    UNROLL_SOME
    for (int c = 1; c < channels; c++)
        sum += adjoints[c] * below[c];
    return sum;
}

INLINE void emit_any_weights(layer_shape shape, const layer_pass *layer, const vector *adjoints, sink out) {
    const vector *below = layer->below;
    for (int input = layer->inputs; input > 0; input--, below += shape.stride, out.target += out.leading)
        for (int v = 0, at = 0; v < shape.vectors; v++, at += shape.channels)
            emit(out, out.target, v, channel_sum(shape.channels, adjoints + at, below + at));
}

/* The same for whole vectors that are not added to anything. */
INLINE void store_weights(layer_shape shape, int channels, const layer_pass *layer, const vector *adjoints,
                          sink out) {
    const vector *below = layer->below;
    for (int input = layer->inputs; input > 0; input--, below += shape.stride, out.target += out.leading)
        for (size_t v = 0; v < (size_t)shape.vectors; v++)
            vector_to_doubles(
                channel_sum(channels, adjoints + v * (size_t)channels, below + v * (size_t)channels),
                out.target + v * LANES);
}

/* Those of one neuron. */
OUTLINE void emit_weights(const layer_shape *shape, const layer_pass *layer, const vector *adjoints,
                          sink out) {
    if (shape->channels > UNROLLED_CHANNELS || out.adds || out.points % LANES != 0) {
        emit_any_weights(*shape, layer, adjoints, out);
        return;
    }
    UNROLL
    for (int known = 1; known <= UNROLLED_CHANNELS; known++)
        if (shape->channels == known)
            store_weights(*shape, known, layer, adjoints, out);
}

static void emit_layer(const layer_shape *shape, const layer_pass *layer, sink out) {
    size_t neuron_step = (size_t)layer->inputs * out.leading;
    double *biases = out.target + (size_t)layer->outputs * neuron_step;
    for (int neuron = 0; neuron < layer->outputs;
         neuron++, out.target += neuron_step, biases += out.leading) {
        const vector *adjoints = layer->adjoints + (size_t)neuron * shape->stride;
        if (layer->is_first)
            emit_first_weights(shape, layer, adjoints, out);
        else
            emit_weights(shape, layer, adjoints, out);
        for (int v = 0; v < shape->vectors; v++)
            emit(out, biases, v, adjoints[(size_t)v * (size_t)shape->channels]);
    }
}

/* `offset` is the number of the layer's first parameter. */
static void differentiate_layer(const layer_shape *shape, const layer_pass *layer, size_t offset, sink out) {
    if (out.leading == 0) {
        sum_layer(shape, layer, out.target + offset);
        return;
    }
    out.target += offset * out.leading;
    emit_layer(shape, layer, out);
}

#endif
