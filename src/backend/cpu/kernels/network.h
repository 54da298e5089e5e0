/* A probe's network over one tile: forward, with or without a tangent, and in reverse. */
#ifndef PINN_BACKEND_CPU_KERNELS_NETWORK_H
#define PINN_BACKEND_CPU_KERNELS_NETWORK_H

#include "backend/cpu/kernels/frame.h"
#include "backend/cpu/kernels/weights.h"

/* An odd stride spreads the neurons over all the sets of the cache. */
INLINE layer_shape shape_of(const frame *f, const planned_probe *planned) {
    return (layer_shape){planned, planned->channel_count, f->vectors,
                         (size_t)(planned->channel_count * f->vectors) | 1};
}

INLINE vector *spare_layer(const frame *f, int number) {
    return scratch_at(f->task, f->task->work->term->spare_at[number]);
}

INLINE const real *weights_of(const frame *f, const planned_probe *planned) {
    if (planned->frozen_weights)
        return planned->frozen_weights;
    return (const real *)f->task->weights + planned->source->net.offset;
}

INLINE const real *tangent_of(const frame *f, const planned_probe *planned) {
    if (planned->frozen_weights || !f->task->tangent)
        return planned->frozen_tangent;
    return (const real *)f->task->tangent + planned->source->net.offset;
}

INLINE const real *biases_of(const planned_probe *planned, const real *weights, int layer) {
    const int *widths = planned->source->net.widths;
    return weights + planned->layer_offsets[layer] + (size_t)widths[layer] * (size_t)widths[layer + 1];
}

/* After the feed program has run. */
static void gather_feeds(const frame *f, const planned_probe *planned) {
    vector *x = scratch_at(f->task, planned->feeds_at);
    for (int i = 0; i < planned->source->feed_count; i++, x += f->vectors) {
        const probe_feed *feed = &planned->source->feeds[i];
        if (feed->output < 0) {
            for (int v = 0; v < f->vectors; v++)
                x[v] = vector_of((real)feed->constant);
            continue;
        }
        const double *values = output_of(f, &f->body->source->feed, feed->output);
        for (size_t v = 0; v < (size_t)f->vectors; v++)
            x[v] = vector_select((vector_mask)(vector_from_doubles(f->live + v * LANES) != 0),
                                 vector_from_doubles(values + v * LANES), vector_of(0));
    }
}

/* Four neurons of the first layer, whose input is sparse. Past the last neuron, that one is repeated. */
INLINE void feed_neurons(layer_shape shape, const real *weights, int neuron, const vector *x, vector *z) {
    const probe *source = shape.probe->source;
    const probe_feed *feeds = source->feeds;
    const int *ends = shape.probe->feed_ends;
    const real *rows[4];
    vector *targets[4];
    UNROLL
    for (int j = 0; j < 4; j++) {
        size_t row = (size_t)smaller(neuron + j, source->net.widths[1] - 1);
        rows[j] = weights + row * (size_t)source->net.widths[0];
        targets[j] = z + row * shape.stride;
    }
    for (int v = 0; v < shape.vectors; v++)
        for (int c = 0, i = 0; c < shape.channels; c++) {
            vector sums[4] = {0};
            for (; i < ends[c]; i++) {
                UNROLL
                for (int j = 0; j < 4; j++)
                    sums[j] += rows[j][feeds[i].feature] * x[i * shape.vectors + v];
            }
            UNROLL
            for (int j = 0; j < 4; j++)
                targets[j][v * shape.channels + c] = sums[j];
        }
}

/* z = W*below, or z += W*below, without the bias. The first layer never adds. */
static void apply_weights(const layer_shape *shape, const real *weights, int layer, const vector *below,
                          vector *z, bool adds) {
    const int *widths = shape->probe->source->net.widths;
    if (layer == 0) {
        for (int neuron = 0; neuron < widths[1]; neuron += 4)
            feed_neurons(*shape, weights, neuron, below, z);
        return;
    }
    multiply(&(product){.factors = weights + shape->probe->layer_offsets[layer],
                        .row_step = (size_t)widths[layer],
                        .depth_step = 1,
                        .source = below,
                        .target = z,
                        .source_stride = shape->stride * LANES,
                        .target_stride = shape->stride * LANES,
                        .rows = widths[layer + 1],
                        .depth = widths[layer],
                        .length = shape->vectors * shape->channels * LANES,
                        .adds = adds});
}

/* Sets the body's inputs to the last layer's values, or adds those. */
static void deliver(const frame *f, const layer_shape *shape, const real *weights, const vector *z,
                    bool adds) {
    const probe *source = shape->probe->source;
    int outputs = source->net.widths[source->net.layer_count];
    const real *biases = biases_of(shape->probe, weights, source->net.layer_count - 1);
    for (int o = 0; o < outputs; o++, z += shape->stride)
        for (int c = 0; c < shape->channels; c++) {
            widened *input = (widened *)lanes_of(f, f->inputs, source->first_input + c * outputs + o);
            real bias = c == 0 ? biases[o] : 0;
            for (int v = 0; v < shape->vectors; v++) {
                widened value = __builtin_convertvector(z[v * shape->channels + c] + bias, widened);
                if (adds)
                    value += input[v];
                input[v] = value;
            }
        }
}

/* With `keeps`, the hidden layers stay in the scratch for probe_reverse. */
static void probe_forward(const frame *f, const planned_probe *planned, bool keeps) {
    const network *net = &planned->source->net;
    const real *weights = weights_of(f, planned), *tangent = tangent_of(f, planned);
    layer_shape shape = shape_of(f, planned);
    const vector *below = scratch_at(f->task, planned->feeds_at);
    vector *kept = scratch_at(f->task, planned->kept_at), *dz = spare_layer(f, 2), *dy = spare_layer(f, 3);
    for (int l = 0; l < net->layer_count; l++) {
        int width = net->widths[l + 1];
        bool is_hidden = l + 1 < net->layer_count;
        vector *z = spare_layer(f, 0), *y = spare_layer(f, 1);
        if (keeps && is_hidden) {
            z = kept;
            y = z + (size_t)width * shape.stride;
            kept = y + (size_t)width * shape.stride;
        }
        apply_weights(&shape, weights, l, below, z, false);
        if (tangent)
            apply_weights(&shape, tangent, l, below, dz, false);
        if (tangent && l > 0)
            apply_weights(&shape, weights, l, dy, dz, true);
        if (!is_hidden)
            break;
        activate(&shape, l, biases_of(planned, weights, l), z, y);
        if (tangent)
            activate_tangent(&shape, l, biases_of(planned, tangent, l), z, y, dz, dy);
        below = y;
    }
    deliver(f, &shape, weights, spare_layer(f, 0), false);
    if (tangent)
        deliver(f, &shape, tangent, dz, true);
}

static void collect_adjoints(const frame *f, const layer_shape *shape, vector *adjoints) {
    const probe *source = shape->probe->source;
    int outputs = source->net.widths[source->net.layer_count];
    for (int o = 0; o < outputs; o++, adjoints += shape->stride)
        for (int c = 0; c < shape->channels; c++) {
            const double *lanes = lanes_of(f, f->adjoints, source->first_input + c * outputs + o);
            for (int v = 0; v < shape->vectors; v++)
                adjoints[v * shape->channels + c] = vector_from_doubles(lanes + (size_t)v * LANES);
        }
}

/* From the adjoints of the body's inputs to the derivatives of all the network's parameters. */
static void probe_reverse(const frame *f, const planned_probe *planned, sink out) {
    const network *net = &planned->source->net;
    layer_shape shape = shape_of(f, planned);
    vector *kept = scratch_at(f->task, planned->kept_at);
    for (int l = 1; l < net->layer_count; l++)
        kept += 2 * (size_t)net->widths[l] * shape.stride;
    vector *adjoints = spare_layer(f, 0), *next = spare_layer(f, 1);
    collect_adjoints(f, &shape, adjoints);
    for (int l = net->layer_count - 1; l > 0; l--) {
        int width = net->widths[l];
        vector *y = kept - (size_t)width * shape.stride, *z = y - (size_t)width * shape.stride;
        layer_pass layer = {width, net->widths[l + 1], adjoints, y, false};
        differentiate_layer(&shape, &layer, net->offset + planned->layer_offsets[l], out);
        multiply(&(product){.factors = weights_of(f, planned) + planned->layer_offsets[l],
                            .row_step = 1,
                            .depth_step = (size_t)width,
                            .source = adjoints,
                            .target = next,
                            .source_stride = shape.stride * LANES,
                            .target_stride = shape.stride * LANES,
                            .rows = width,
                            .depth = layer.outputs,
                            .length = shape.vectors * shape.channels * LANES});
        activate_reverse(&shape, l - 1, z, y, next);
        vector *done = adjoints;
        adjoints = next;
        next = done;
        kept = z;
    }
    layer_pass first = {net->widths[0], net->widths[1], adjoints, scratch_at(f->task, planned->feeds_at),
                        true};
    differentiate_layer(&shape, &first, net->offset, out);
}

#endif
