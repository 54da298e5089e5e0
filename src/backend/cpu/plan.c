#include "backend/cpu/plan.h"

enum {
    ROW_LINES = 16,              /* the aim for one neuron's channels at all points of a tile */
    ACTIVATION_COST = 30,        /* multiply-adds that take as long as one activation, ... */
    INSTRUCTION_COST = 6,        /* ... and as one instruction of a program */
    REGISTER_BYTES = 256 * 1024, /* long programs get smaller tiles, to stay within this */
};

_Static_assert((int)ACTIVATION_MAX_ORDER == CHANNEL_MAX_ORDER + 1, "the reverse pass needs one more order");

typedef struct planner {
    planned_term *plan;
    arena *memory;
    size_t real_size, spare_bytes;
} planner;

static size_t reserve(planner *state, size_t bytes) {
    size_t start = state->plan->scratch_bytes;
    state->plan->scratch_bytes += round_up(bytes, TILE_LINE);
    return start;
}

static size_t reserve_lanes(planner *state, const planned_body *body, size_t count) {
    return reserve(state, count * (size_t)body->tile * sizeof(double));
}

static void reach_parameter(planner *state, size_t end) {
    state->plan->parameter_extent = greatest(state->plan->parameter_extent, end);
}

static void reach_scalars(planner *state, const program *code) {
    for (int i = 0; i < code->length; i++)
        if (code->code[i].op == OP_SCALAR)
            reach_parameter(state, (size_t)code->code[i].a + 1);
}

/* The numbers in the term's precision. */
static const void *in_precision(planner *state, const double *values, size_t count) {
    if (state->real_size == sizeof(double))
        return values;
    float *narrow = ARENA_NEW(state->memory, float, count);
    for (size_t i = 0; narrow && i < count; i++)
        narrow[i] = (float)values[i];
    return narrow;
}

static void accumulate(int *counts, int length) {
    for (int i = 1; i < length; i++)
        counts[i] += counts[i - 1];
}

static void plan_products(planner *state, planned_probe *planned) {
    const channel_plan *channels = &planned->source->plan;
    int *ends = ARENA_NEW(state->memory, int, channels->channel_count);
    double *coefficients = ARENA_NEW(state->memory, double, channels->product_count);
    if (!ends || !coefficients)
        return;
    for (int i = 0; i < channels->product_count; i++) {
        ends[channels->products[i].channel]++;
        coefficients[i] = channels->products[i].coefficient;
    }
    accumulate(ends, channels->channel_count);
    planned->product_ends = ends;
    planned->coefficients = in_precision(state, coefficients, (size_t)channels->product_count);
}

static void plan_squares(planner *state, planned_probe *planned) {
    const channel_plan *channels = &planned->source->plan;
    double *squares = ARENA_NEW(state->memory, double, channels->channel_count);
    if (!squares)
        return;
    for (int i = 0; i < channels->product_count; i++) {
        const channel_product *entry = &channels->products[i];
        if (entry->channel != channels->channel_count - 1 || entry->order != 2 ||
            entry->factors[0] != entry->factors[1])
            return;
        squares[entry->factors[0]] += entry->coefficient;
    }
    planned->squares = in_precision(state, squares, (size_t)channels->channel_count);
}

static void plan_feeds(planner *state, planned_probe *planned) {
    const probe *source = planned->source;
    int features = source->net.widths[0];
    int *feed_ends = ARENA_NEW(state->memory, int, planned->channel_count);
    int *starts = ARENA_NEW(state->memory, int, features + 1);
    int *sorted = ARENA_NEW(state->memory, int, source->feed_count);
    if (!feed_ends || !starts || !sorted)
        return;
    for (int i = 0; i < source->feed_count; i++) {
        feed_ends[source->feeds[i].channel]++;
        starts[source->feeds[i].feature + 1]++;
    }
    accumulate(feed_ends, planned->channel_count);
    accumulate(starts, features + 1);
    /* Sorting moves each feature's start to its end. */
    for (int i = 0; i < source->feed_count; i++)
        sorted[starts[source->feeds[i].feature]++] = i;
    planned->feed_ends = feed_ends;
    planned->feeds_by_feature = sorted;
    planned->feature_ends = starts;
}

static void plan_weights(planner *state, planned_probe *planned) {
    const probe *source = planned->source;
    const network *net = &source->net;
    size_t count = planned->parameter_count = network_parameter_count(net);
    for (int l = 0; l < net->layer_count; l++)
        planned->layer_offsets[l] = network_layer_offset(net, l) - net->offset;
    if (!source->frozen_parameters) {
        reach_parameter(state, net->offset + count);
        return;
    }
    planned->frozen_weights = in_precision(state, source->frozen_parameters + net->offset, count);
    if (source->frozen_tangent)
        planned->frozen_tangent = in_precision(state, source->frozen_tangent + net->offset, count);
}

static void plan_probe(planner *state, planned_body *body, const probe *source, planned_probe *planned) {
    const network *net = &source->net;
    *planned = (planned_probe){.source = source, .channel_count = source->plan.channel_count};
    plan_weights(state, planned);
    plan_products(state, planned);
    plan_squares(state, planned);
    plan_feeds(state, planned);

    size_t tile_bytes = (size_t)body->tile * state->real_size, channels = (size_t)planned->channel_count;
    size_t row_bytes = channels * tile_bytes + TILE_LINE, hidden = 0;
    for (int l = 1; l <= net->layer_count; l++) {
        state->spare_bytes = greatest(state->spare_bytes, (size_t)net->widths[l] * row_bytes);
        hidden += l < net->layer_count ? (size_t)net->widths[l] : 0;
    }
    planned->feeds_at = reserve(state, (size_t)source->feed_count * tile_bytes);
    if (body->partial_count > 0 && !source->frozen_parameters)
        planned->kept_at = reserve(state, 2 * hidden * row_bytes);

    size_t first_layer = planned->layer_offsets[1];
    body->forward_cost += (double)((planned->parameter_count - first_layer) * channels +
                                   (size_t)net->widths[1] * (size_t)source->feed_count +
                                   hidden * (ACTIVATION_COST + 4 * channels));
}

/* Fills the kernels' register blocks, which are four lines wide, and keeps a layer small. */
static int tile_points(const planner *state, const term_body *source, size_t registers) {
    size_t channels = 1, line_points = TILE_LINE / state->real_size;
    for (int i = 0; i < source->probe_count; i++)
        channels = greatest(channels, (size_t)source->probes[i].plan.channel_count);
    size_t lines = ROW_LINES;
    while (lines > 1 && (lines * channels > ROW_LINES * 3 / 2 - 1 ||
                         lines * line_points * registers * sizeof(double) > REGISTER_BYTES))
        lines /= 2;
    return (int)(lines * line_points);
}

static void plan_body(planner *state, const term_body *source, size_t registers, planned_body *body) {
    bool is_trainable = state->plan->source->is_trainable;
    body->source = source;
    body->partial_count = is_trainable ? source->partial_count : 0;
    body->linearised = body->partial_count > 0 ? &source->linearised : &source->values;
    const program *programs[] = {&source->feed, &source->values, body->linearised};
    for (size_t i = 0; i < sizeof programs / sizeof programs[0]; i++) {
        registers = greatest(registers, (size_t)programs[i]->register_count);
        reach_scalars(state, programs[i]);
    }
    for (int i = 0; i < body->partial_count; i++)
        if (source->partials[i].source == OP_SCALAR)
            reach_parameter(state, (size_t)source->partials[i].index + 1);

    body->tile = tile_points(state, source, registers);
    body->forward_cost = INSTRUCTION_COST * (1.0 + source->feed.length + source->values.length);
    body->columns_at = reserve_lanes(state, body, (size_t)source->column_count);
    body->live_at = reserve_lanes(state, body, 1);
    body->registers_at = reserve_lanes(state, body, registers);
    body->inputs_at = reserve_lanes(state, body, (size_t)source->input_count);
    body->adjoints_at = reserve_lanes(state, body, (size_t)source->input_count);
    body->seeds_at = reserve_lanes(state, body, (size_t)source->output_count);
    body->probes = ARENA_NEW(state->memory, planned_probe, source->probe_count);
    for (int i = 0; body->probes && i < source->probe_count; i++)
        plan_probe(state, body, &source->probes[i], &body->probes[i]);
}

static bool reads_column_below(const program *code, int limit) {
    for (int i = 0; i < code->length; i++)
        if (code->code[i].op == OP_VARIABLE && code->code[i].a < limit)
            return true;
    return false;
}

static void plan_integral(planner *state, const term_integral *source, planned_integral *planned) {
    planned->source = source;
    plan_body(state, &source->body, 0, &planned->body);
    int outer_columns = state->plan->source->body.column_count;
    planned->is_constant = !reads_column_below(&source->body.feed, outer_columns) &&
                           !reads_column_below(&source->body.values, outer_columns) &&
                           !reads_column_below(planned->body.linearised, outer_columns);
    size_t rows = source->nodes.row_count, columns = (size_t)source->nodes.column_count;
    double *nodes = ARENA_NEW(state->memory, double, (rows * columns));
    for (size_t row = 0; nodes && row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            nodes[column * rows + row] = source->nodes.values[row * columns + column];
    planned->nodes = nodes;
}

static void plan_sobol(planner *state, const sampler *source) {
    int axes = source->dimension < SOBOL_AXES ? source->dimension : SOBOL_AXES;
    uint64_t *directions = ARENA_NEW(state->memory, uint64_t, (axes * INDEX_BITS));
    random_block *order_keys = ARENA_NEW(state->memory, random_block, source->dimension);
    random_block *digit_keys = ARENA_NEW(state->memory, random_block, source->dimension);
    if (!directions || !order_keys || !digit_keys)
        return;
    for (int i = 0; i < axes * INDEX_BITS; i++)
        directions[i] = sobol_digits(i / INDEX_BITS, (uint64_t)1 << (i % INDEX_BITS));
    for (int axis = 0; axis < source->dimension; axis++) {
        order_keys[axis] = sobol_order_key(source->seed, axis);
        digit_keys[axis] = sobol_digit_key(source->seed, axis);
    }
    state->plan->directions = directions;
    state->plan->order_keys = order_keys;
    state->plan->digit_keys = digit_keys;
}

static void plan_term(planner *state, const term *source) {
    planned_term *plan = state->plan;
    plan_body(state, &source->body, (size_t)source->place.register_count, &plan->body);
    int coordinates =
        source->sampler.kind == SAMPLER_TABLE ? source->table.column_count : source->sampler.dimension;
    plan->coordinates_at = reserve_lanes(state, &plan->body, (size_t)coordinates);
    plan->body.forward_cost += ACTIVATION_COST * coordinates + INSTRUCTION_COST * source->place.length;
    if (source->sampler.kind == SAMPLER_SOBOL)
        plan_sobol(state, &source->sampler);

    plan->integrals = ARENA_NEW(state->memory, planned_integral, source->integral_count);
    if (!plan->integrals)
        return;
    for (int i = 0; i < source->integral_count; i++)
        plan_integral(state, &source->integrals[i], &plan->integrals[i]);
    for (int i = 0; i < source->integral_count; i++)
        if (plan->integrals[i].is_constant)
            plan->integrals[i].gradient = ARENA_NEW(state->memory, double, plan->parameter_extent);
    if (source->integral_count > 0)
        plan->gradient_at = reserve(state, plan->parameter_extent * sizeof(double));
    for (int i = 0; i < SPARE_LAYERS; i++)
        plan->spare_at[i] = reserve(state, state->spare_bytes);
}

planned_term *cpu_plan_create(const term *source) {
    planned_term *plan = memory_allocate(1, sizeof *plan);
    if (!plan)
        return NULL;
    plan->source = source;
    planner state = {.plan = plan,
                     .memory = &plan->memory,
                     .real_size = source->precision == PRECISION_F32 ? sizeof(float) : sizeof(double)};
    plan_term(&state, source);
    if (plan->memory.failed) {
        cpu_plan_free(plan);
        return NULL;
    }
    return plan;
}

void cpu_plan_free(planned_term *plan) {
    if (plan)
        arena_free(&plan->memory);
    memory_free(plan);
}
