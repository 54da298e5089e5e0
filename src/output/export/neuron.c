#include "output/export/neuron.h"

int neuron_value_count(const probe *source) {
    return source->plan.channel_count * (source->frozen_tangent ? 2 : 1);
}

/* Through tanh, which cannot overflow. */
static expr sigmoid(expr_pool *pool, expr z) {
    expr half = expr_constant(pool, 0.5);
    expr swing = expr_unary(pool, OP_TANH, expr_multiply(pool, half, z));
    return expr_add(pool, half, expr_multiply(pool, half, swing));
}

static expr activate(expr_pool *pool, activation kind, expr z) {
    switch (kind) {
    case ACTIVATION_SIGMOID:
        return sigmoid(pool, z);
    case ACTIVATION_SWISH:
        return expr_multiply(pool, z, sigmoid(pool, z));
    case ACTIVATION_SIN:
        return expr_unary(pool, OP_SIN, z);
    case ACTIVATION_TANH:
        break;
    }
    return expr_unary(pool, OP_TANH, z);
}

/* The formula of nn/channels.h. */
static void build_channels(expr_pool *pool, const channel_plan *plan, activation kind, expr *outputs) {
    expr derivatives[CHANNEL_MAX_ORDER + 1] = {activate(pool, kind, expr_variable(pool, 0))};
    for (int order = 1; order <= CHANNEL_MAX_ORDER; order++)
        derivatives[order] = expr_differentiate(pool, derivatives[order - 1], 0);
    outputs[0] = derivatives[0];
    for (int c = 1; c < plan->channel_count; c++)
        outputs[c] = expr_multiply(pool, derivatives[1], expr_variable(pool, c));
    for (int p = 0; p < plan->product_count; p++) {
        const channel_product *product = &plan->products[p];
        expr value = expr_constant(pool, product->coefficient);
        for (int f = 0; f < product->order; f++)
            value = expr_multiply(pool, value, expr_variable(pool, product->factors[f]));
        value = expr_multiply(pool, value, derivatives[product->order]);
        outputs[product->channel] = expr_add(pool, outputs[product->channel], value);
    }
}

static void build_tangents(expr_pool *pool, int channel_count, expr *outputs) {
    for (int c = 0; c < channel_count; c++) {
        expr sum = EXPR_ZERO;
        for (int k = 0; k <= c; k++) {
            expr slope = expr_differentiate(pool, outputs[c], k);
            sum = expr_add(pool, sum, expr_multiply(pool, slope, expr_variable(pool, channel_count + k)));
        }
        outputs[channel_count + c] = sum;
    }
}

pinn_status neuron_compile(const probe *source, activation kind, arena *owner, program *compiled,
                           error *err) {
    int count = neuron_value_count(source);
    expr *outputs = ARENA_NEW(owner, expr, count);
    expr_pool *pool = outputs ? expr_pool_create() : NULL;
    if (!pool)
        return error_no_memory(err);
    build_channels(pool, &source->plan, kind, outputs);
    if (source->frozen_tangent)
        build_tangents(pool, source->plan.channel_count, outputs);
    pinn_status status = expr_pool_status(pool, err);
    if (status == PINN_OK)
        status = program_compile(pool, count, outputs, count, NULL, owner, compiled, err);
    expr_pool_free(pool);
    return status;
}
