#include "cpu/scalar.h"

#include <assert.h>
#include <string.h>

enum { MAX_VALUES = 2048, MAX_RESULTS = 64 };

typedef struct dual {
    double value, slope;
} dual;

static dual times(dual a, dual b) {
    return (dual){a.value * b.value, a.slope * b.value + a.value * b.slope};
}

static dual plus(dual a, dual b) {
    return (dual){a.value + b.value, a.slope + b.slope};
}

static dual parameter(const double *parameters, const double *direction, size_t number) {
    return (dual){parameters[number], direction ? direction[number] : 0};
}

/* In place, for one neuron's channels. */
static void activate(const channel_plan *plan, activation kind, dual *z) {
    double d[ACTIVATION_MAX_ORDER + 1];
    dual outer[ACTIVATION_MAX_ORDER];
    activation_derivatives_f64(kind, ACTIVATION_MAX_ORDER, z[0].value, d);
    for (int k = 0; k < ACTIVATION_MAX_ORDER; k++)
        outer[k] = (dual){d[k], d[k + 1] * z[0].slope};
    for (int c = plan->channel_count - 1; c > 0; c--) {
        dual sum = times(outer[1], z[c]);
        for (int i = 0; i < plan->product_count; i++) {
            const channel_product *entry = &plan->products[i];
            if (entry->channel != c)
                continue;
            dual product = times((dual){entry->coefficient, 0}, outer[entry->order]);
            for (int k = 0; k < entry->order; k++)
                product = times(product, z[entry->factors[k]]);
            sum = plus(sum, product);
        }
        z[c] = sum;
    }
    z[0] = outer[0];
}

void scalar_probe(const probe *source, const double *feeds, const double *parameters, const double *direction,
                  double *results, double *slopes) {
    const network *net = &source->net;
    int channels = source->plan.channel_count;
    dual below[MAX_VALUES], above[MAX_VALUES];
    assert(channels > 0);
    memset(below, 0, (size_t)(net->widths[0] * channels) * sizeof *below);
    for (int i = 0; i < source->feed_count; i++) {
        const probe_feed *feed = &source->feeds[i];
        below[feed->feature * channels + feed->channel].value =
            feed->output < 0 ? feed->constant : feeds[feed->output];
    }
    for (int l = 0; l < net->layer_count; l++) {
        int inputs = net->widths[l], outputs = net->widths[l + 1];
        size_t weights = network_layer_offset(net, l), biases = weights + (size_t)(inputs * outputs);
        for (int o = 0; o < outputs; o++) {
            for (int c = 0; c < channels; c++) {
                dual sum = c == 0 ? parameter(parameters, direction, biases + (size_t)o) : (dual){0, 0};
                for (int i = 0; i < inputs; i++)
                    sum =
                        plus(sum, times(parameter(parameters, direction, weights + (size_t)(o * inputs + i)),
                                        below[i * channels + c]));
                above[o * channels + c] = sum;
            }
            if (l + 1 < net->layer_count)
                activate(&source->plan, net->activations[l], &above[o * channels]);
        }
        memcpy(below, above, (size_t)(outputs * channels) * sizeof *below);
    }
    int outputs = net->widths[net->layer_count];
    for (int i = 0; i < outputs * channels; i++) {
        dual result = below[i % outputs * channels + i / outputs];
        results[i] = result.value;
        slopes[i] = result.slope;
    }
}

typedef struct evaluation {
    model_point at;
    const double *direction;
    double scalars[SCALAR_MAX_OUTPUTS], columns[MAX_VALUES];
} evaluation;

typedef struct body_inputs {
    double values[MAX_VALUES], slopes[MAX_VALUES];
} body_inputs;

static void run_probes(const evaluation *e, const term_body *body, body_inputs *inputs) {
    double registers[MAX_VALUES], feeds[MAX_VALUES], change[MAX_RESULTS] = {0};
    program_run(&body->feed, e->columns, e->scalars, NULL, registers, feeds);
    for (int i = 0; i < body->probe_count; i++) {
        const probe *p = &body->probes[i];
        const double *parameters = p->frozen_parameters ? p->frozen_parameters : e->at.parameters;
        const double *tangent = p->frozen_parameters ? p->frozen_tangent : e->at.tangent;
        double *values = inputs->values + p->first_input;
        scalar_probe(p, feeds, parameters, p->frozen_parameters ? NULL : e->direction, values,
                     inputs->slopes + p->first_input);
        if (!tangent)
            continue;
        scalar_probe(p, feeds, parameters, tangent, values, change);
        for (int k = 0; k < p->plan.channel_count * p->net.widths[p->net.layer_count]; k++)
            values[k] += change[k];
    }
}

/* Adds to the outputs and the slopes. */
static void run_outputs(const evaluation *e, const term_body *body, const body_inputs *inputs,
                        double *outputs, double *slopes) {
    double registers[MAX_VALUES], results[MAX_VALUES];
    program_run(&body->linearised, e->columns, e->scalars, inputs->values, registers, results);
    for (int i = 0; i < body->output_count; i++)
        outputs[i] += results[i];
    for (int i = 0; i < body->partial_count; i++) {
        const partial *entry = &body->partials[i];
        const double *changes = entry->source == OP_SCALAR ? e->direction : inputs->slopes;
        slopes[entry->output] += results[body->output_count + i] * changes[entry->index];
    }
}

void scalar_evaluate(const term *source, uint64_t index, model_point at, const double *direction,
                     double *outputs, double *slopes) {
    evaluation e = {.at = at, .direction = direction};
    double scratch[MAX_VALUES];
    for (size_t i = 0; i < SCALAR_MAX_OUTPUTS && i < at.count; i++)
        e.scalars[i] = at.parameters[i] + (at.tangent ? at.tangent[i] : 0);
    for (int i = 0; i < source->body.output_count; i++)
        outputs[i] = slopes[i] = 0;
    if (!term_place(source, index, scratch, e.columns))
        return;
    body_inputs outer, inner;
    run_probes(&e, &source->body, &outer);
    for (int i = 0; i < source->integral_count; i++) {
        const term_integral *integral = &source->integrals[i];
        size_t width = (size_t)integral->nodes.column_count;
        outer.values[integral->input] = outer.slopes[integral->input] = 0;
        for (size_t node = 0; node < integral->nodes.row_count; node++) {
            memcpy(e.columns + source->body.column_count, integral->nodes.values + node * width,
                   width * sizeof(double));
            run_probes(&e, &integral->body, &inner);
            run_outputs(&e, &integral->body, &inner, &outer.values[integral->input],
                        &outer.slopes[integral->input]);
        }
    }
    run_outputs(&e, &source->body, &outer, outputs, slopes);
}
