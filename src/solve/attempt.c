#include "solve/attempt.h"

#include <math.h>

#include "solve/layout.h"

static const double POLISH_CONDITION_WEIGHT = 10, POLISH_SHAPE_WEIGHT = 100;
static const double MOST_SHAPE_WEIGHT = 100;
/* In many dimensions nearly all of the volume is near the boundary, which then says the most. */
static const double WIDE_CONDITION_WEIGHT = 1.5;

/* Small features need large curvatures, whose residuals would drown the conditions. */
static double condition_weight(problem *source) {
    if (layout_is_wide(source))
        return WIDE_CONDITION_WEIGHT;
    return fmin(fmax(geometry_size_ratio(source), pow(layout_stiffness(source), 2)), MOST_SHAPE_WEIGHT);
}

static pinn_status prepare(attempt *made, const piece *start, const demand_list *demands, error *err) {
    solve_context *context = made->context;
    if (!piece_copy(&made->memory, start, &made->live))
        return error_no_memory(err);
    made->live.tangent = NULL;
    if (demands)
        made->demands = *demands;
    else
        TRY(demands_of_scene(&made->scene, &made->memory, &made->demands, err));
    made->sensitivities = ARENA_NEW(&made->memory, double, made->demands.count);
    demand_list unknowns;
    TRY(demands_of_unknowns(context->problem, NULL, &made->memory, &unknowns, err));
    TRY(survey_open(&made->scene, made->demands, &made->live, TERM_GAUGES, context->host, context->team,
                    &made->gauges, err));
    return survey_open(&made->scene, unknowns, &made->live, TERM_VALUES, context->host, context->team,
                       &made->fields, err);
}

pinn_status attempt_open(solve_context *context, const scene *where, const piece *start,
                         const demand_list *demands, attempt *made, error *err) {
    *made = (attempt){.context = context,
                      .scene = *where,
                      .condition_weight = condition_weight(context->problem),
                      .measurement_weight = 1};
    pinn_status status = prepare(made, start, demands, err);
    if (status != PINN_OK)
        attempt_close(made);
    return status;
}

void attempt_close(attempt *target) {
    survey_close(&target->gauges);
    survey_close(&target->fields);
    arena_free(&target->memory);
    *target = (attempt){0};
}

static double gauge(const attempt *source, int d, int which) {
    return sample_rms(survey_sample(&source->gauges, d, which));
}

static bool is_usable(double scale) {
    return scale > 0 && isfinite(scale);
}

pinn_status attempt_weigh(attempt *target, error *err) {
    TRY(survey_take(&target->gauges, target->live.parameters, NULL, 0, err));
    for (int d = 0; d < target->demands.count; d++) {
        double sensitivity = gauge(target, d, GAUGE_SENSITIVITY), miss = gauge(target, d, GAUGE_VALUE);
        if (is_usable(sensitivity))
            target->sensitivities[d] = sensitivity;
        else if (target->sensitivities[d] == 0)
            target->sensitivities[d] = is_usable(miss) ? miss : 1;
    }
    return PINN_OK;
}

double attempt_demand_weight(const attempt *source, int d) {
    const demand *item = &source->demands.items[d];
    double weight = item->kind == STATEMENT_CONDITION     ? source->condition_weight
                    : item->kind == STATEMENT_MEASUREMENT ? source->measurement_weight
                                                          : 1;
    return weight * item->weight / source->sensitivities[d];
}

void attempt_apply_weights(const attempt *source, term_system *system) {
    double weight = source->condition_weight;
    /* A window's start carries the last window's errors, which are not worth matching closely. */
    double boost = source->scene.has_window ? 1 : POLISH_CONDITION_WEIGHT;
    double polished = fmin(boost * weight, fmax(POLISH_SHAPE_WEIGHT, weight));
    for (int d = 0; d < source->demands.count; d++) {
        demand_place place = system->places[d];
        if (place.block < 0)
            continue;
        system->goal.weights[place.output] = attempt_demand_weight(source, d);
        if (source->demands.items[d].kind == STATEMENT_CONDITION)
            system->goal.blocks[place.block].polish_weight = polished / weight;
    }
}

/* An equation whose terms are large, as around a small hole, is right when they cancel to many digits. */
double attempt_judged_scale(const attempt *source, int demand_index) {
    double scale = gauge(source, demand_index, GAUGE_SENSITIVITY),
           size = gauge(source, demand_index, GAUGE_SIZE);
    if (!is_usable(scale))
        scale = source->sensitivities[demand_index];
    bool is_equation = source->demands.items[demand_index].kind == STATEMENT_EQUATION;
    return is_equation && is_usable(size) ? fmax(scale, size) : scale;
}

pinn_status attempt_read(attempt *target, const double *parameters, const double *tangent, uint64_t round,
                         reading *taken, error *err) {
    TRY(survey_take(&target->gauges, parameters, tangent, round, err));
    *taken = (reading){0};
    for (int d = 0; d < target->demands.count; d++) {
        double miss = gauge(target, d, GAUGE_VALUE);
        bool is_measured = target->demands.items[d].kind == STATEMENT_MEASUREMENT;
        double typical =
            is_measured ? miss : sample_mean_size(survey_sample(&target->gauges, d, GAUGE_VALUE));
        taken->score = hypot(taken->score, typical * attempt_demand_weight(target, d));
        if (!is_measured)
            taken->residual = hypot(taken->residual, miss / attempt_judged_scale(target, d));
    }
    if (!isfinite(taken->score + taken->residual))
        *taken = (reading){INFINITY, INFINITY};
    return PINN_OK;
}

bool demand_locates(const demand *item, int variable_index) {
    if (!item->table)
        return item->set.is_free[variable_index] || !isnan(item->set.pinned[variable_index]);
    for (int c = 0; c < item->table->rows.column_count; c++)
        if (item->table->variables[c] == variable_index)
            return true;
    return false;
}

void attempt_name_fault(const attempt *source, int demand_index, const double *point, text *message) {
    const problem *stated = source->scene.problem;
    const demand *item = &source->demands.items[demand_index];
    text_printf(message, "`%s` is not finite", stated->statements[item->statement].name);
    const char *joint = " at ";
    for (int v = 0; point && v < stated->variable_count; v++)
        if (demand_locates(item, v)) {
            text_printf(message, "%s%s = %.6g", joint, stated->variables[v].name, point[v]);
            joint = ", ";
        }
}

int attempt_find_fault(const attempt *source, text *message) {
    int count = source->scene.problem->variable_count;
    for (int d = 0; d < source->demands.count; d++) {
        sample values = survey_sample(&source->gauges, d, GAUGE_VALUE);
        for (size_t p = 0; p < values.count; p++) {
            if (isfinite(values.values[p] * values.values[p]))
                continue;
            error ignored;
            double *point = memory_allocate((size_t)count, sizeof(double));
            message->failed |=
                !point || survey_point(&source->gauges, d, p, count, point, &ignored) != PINN_OK;
            attempt_name_fault(source, d, point, message);
            memory_free(point);
            return source->demands.items[d].statement;
        }
    }
    return -1;
}
