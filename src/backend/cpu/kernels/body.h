/* A body over one tile whose columns are set: its probes and programs, forward and in reverse. */
#ifndef PINN_BACKEND_CPU_KERNELS_BODY_H
#define PINN_BACKEND_CPU_KERNELS_BODY_H

#include "backend/cpu/kernels/network.h"
#include "backend/cpu/kernels/program.h"

/* The partials from `first` up to `end`. */
typedef struct partial_range {
    int first, end;
} partial_range;

static void run_probes(const frame *f, bool is_linearised) {
    const planned_body *body = f->body;
    run_program(f, &body->source->feed, f->columns, false);
    for (int i = 0; i < body->source->probe_count; i++) {
        const planned_probe *planned = &body->probes[i];
        gather_feeds(f, planned);
        probe_forward(f, planned, is_linearised && body->partial_count > 0 && !planned->frozen_weights);
    }
}

/* Returns the program that it ran. */
static const program *run_outputs(const frame *f, bool is_linearised) {
    const program *code = is_linearised ? f->body->linearised : &f->body->source->values;
    run_program(f, code, f->columns, false);
    return code;
}

/* The partial times the seed of its output; zero in lanes that are not live. */
INLINE doubles seeded_partial(const frame *f, int number, int block) {
    const term_body *source = f->body->source;
    const doubles *values = (const doubles *)output_of(f, f->body->linearised, source->output_count + number);
    return if_live(f, block, blocks_of(f, f->seeds, source->partials[number].output)[block] * values[block]);
}

static void set_input_adjoints(const frame *f, partial_range range) {
    const term_body *source = f->body->source;
    memset(f->adjoints, 0, (size_t)source->input_count * f->pitch * sizeof(double));
    for (int i = range.first; i < range.end; i++) {
        if (source->partials[i].source != OP_INPUT)
            continue;
        doubles *adjoints = blocks_of(f, f->adjoints, source->partials[i].index);
        for (int block = 0; block < f->blocks; block++)
            adjoints[block] += seeded_partial(f, i, block);
    }
}

static bool reaches_probe(const frame *f, partial_range range, const planned_probe *planned) {
    const probe *source = planned->source;
    int end = source->first_input + planned->channel_count * source->net.widths[source->net.layer_count];
    for (int i = range.first; i < range.end; i++) {
        const partial *entry = &f->body->source->partials[i];
        if (entry->source == OP_INPUT && entry->index >= source->first_input && entry->index < end)
            return !planned->frozen_weights;
    }
    return false;
}

/* Adds the gradient of the sum of seed*output over all outputs and points, apart from what passes through
 * integrals. Leaves the adjoints of the inputs in the frame. */
static void add_body_gradient(const frame *f, double *gradient) {
    const term_body *source = f->body->source;
    partial_range all = {0, f->body->partial_count};
    set_input_adjoints(f, all);
    for (int i = 0; i < all.end; i++) {
        if (source->partials[i].source != OP_SCALAR)
            continue;
        doubles sum = {0};
        for (int block = 0; block < f->blocks; block++)
            sum += seeded_partial(f, i, block);
        gradient[source->partials[i].index] += doubles_sum(sum);
    }
    for (int i = 0; i < source->probe_count; i++)
        if (reaches_probe(f, all, &f->body->probes[i]))
            probe_reverse(f, &f->body->probes[i], (sink){.target = gradient, .adds = true});
}

static void clear_columns(sink out, size_t first, size_t end) {
    for (size_t column = first; column < end; column++)
        memset(out.target + column * out.leading, 0, (size_t)out.points * sizeof(double));
}

/* Writes every column of one output's rows, times its seed, apart from what passes through integrals.
 * The first network writes its columns without reading them. */
static void write_body_jacobian(const frame *f, partial_range range, sink out) {
    const term_body *source = f->body->source;
    set_input_adjoints(f, range);
    for (int i = 0; i < source->probe_count; i++) {
        const planned_probe *planned = &f->body->probes[i];
        if (!reaches_probe(f, range, planned))
            continue;
        if (!out.adds) {
            clear_columns(out, 0, planned->source->net.offset);
            clear_columns(out, planned->source->net.offset + planned->parameter_count, f->task->at.count);
        }
        probe_reverse(f, planned, out);
        out.adds = true;
    }
    if (!out.adds)
        clear_columns(out, 0, f->task->at.count);
    for (int i = range.first; i < range.end; i++) {
        if (source->partials[i].source != OP_SCALAR)
            continue;
        double *column = out.target + (size_t)source->partials[i].index * out.leading;
        for (int p = 0; p < f->points; p++)
            column[p] += seeded_partial(f, i, p / DOUBLE_LANES)[p % DOUBLE_LANES];
    }
}

#endif
