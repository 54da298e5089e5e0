#include "solve/conclude.h"

#include <math.h>
#include <string.h>

#include "solve/inference.h"
#include "solve/twin.h"

enum { FIRST_ROUND = 1, ROUNDS = 8, LARGE_NETWORK_ROUNDS = 2 };
/* Above this residual the verdict is plain without an estimate of the error. */
static const double HOPELESS_RESIDUAL = 3e-2;

static double share_of_time(const attempt *subject) {
    const scene *where = &subject->scene;
    if (!where->has_window)
        return 1;
    const variable *time = &where->problem->variables[where->problem->time];
    return (where->end - where->start) / (time->upper - time->lower);
}

static pinn_status note_worst(const attempt *subject, int d, double scale, answer *target, error *err) {
    const demand *item = &subject->demands.items[d];
    statement_tally *tally = &target->statements[item->statement];
    sample values = survey_sample(&subject->gauges, d, GAUGE_VALUE);
    size_t position = values.count;
    for (size_t p = 0; p < values.count; p++) {
        double size = isnan(values.values[p]) ? INFINITY : fabs(values.values[p]) / scale;
        if (size > tally->worst || tally->scale == 0) {
            tally->worst = size;
            tally->scale = scale;
            position = p;
        }
    }
    if (position == values.count)
        return PINN_OK;
    int count = target->problem->variable_count;
    double *point = target->worst_points + (size_t)item->statement * (size_t)count;
    TRY(survey_point(&subject->gauges, d, position, count, point, err));
    for (int v = 0; v < count; v++)
        point[v] = demand_locates(item, v) ? point[v] : NAN;
    return PINN_OK;
}

static pinn_status tally_residuals(attempt *subject, const piece *best, answer *target, error *err) {
    int rounds = best->parameter_count > MOST_DEFAULT_LM_PARAMETERS ? LARGE_NETWORK_ROUNDS : ROUNDS;
    for (int round = 0; round < rounds; round++) {
        TRY(survey_take(&subject->gauges, best->parameters, best->tangent, FIRST_ROUND + (uint64_t)round,
                        err));
        for (int d = 0; d < subject->demands.count; d++) {
            const demand *item = &subject->demands.items[d];
            double scale = attempt_judged_scale(subject, d);
            double miss = sample_rms(survey_sample(&subject->gauges, d, GAUGE_VALUE)) / scale;
            bool lasts = subject->scene.has_window && item->set.is_free[target->problem->time];
            target->statements[item->statement].squares +=
                miss * miss * (lasts ? share_of_time(subject) : 1) / rounds;
            TRY(note_worst(subject, d, scale, target, err));
        }
    }
    return PINN_OK;
}

static void add_spread(field_tally *tally, double share, spread own, double scale) {
    double shift = own.mean - tally->mean;
    tally->share += share;
    tally->mean += shift * share / tally->share;
    tally->variance += share * (own.deviation * own.deviation + shift * (own.mean - tally->mean));
    tally->assumed += share * scale * scale;
}

static pinn_status tally_fields(attempt *subject, const piece *best, const piece *twin, arena *scratch,
                                answer *target, error *err) {
    survey *fields = &subject->fields;
    double share = share_of_time(subject);
    TRY(survey_take(fields, best->parameters, best->tangent, 0, err));
    const double *own =
        arena_copy(scratch, fields->values, objective_row_count(&fields->system.goal), sizeof(double));
    if (!own)
        return error_no_memory(err);
    for (int k = 0; k < best->field_count; k++) {
        bool has_units = target->problem->unknowns[k].ansatz == EXPR_NONE;
        add_spread(&target->fields[k], share, sample_spread(survey_sample(fields, k, 0)),
                   has_units ? best->fields[k].scale : 0);
    }
    if (!twin)
        return PINN_OK;
    TRY(survey_take(fields, twin->parameters, twin->tangent, 0, err));
    for (int k = 0; k < best->field_count; k++) {
        sample other = survey_sample(fields, k, 0);
        for (size_t p = 0; p < other.count; p++) {
            double change = other.values[p] - own[other.values - fields->values + (ptrdiff_t)p];
            target->fields[k].change += share * change * change / (double)other.count;
        }
    }
    return PINN_OK;
}

static pinn_status conclude(trainer *source, const piece *best, arena *scratch, answer *target, error *err) {
    attempt *subject = source->attempt;
    reading last;
    TRY(attempt_read(subject, best->parameters, best->tangent, 0, &last, err));
    TRY(tally_residuals(subject, best, target, err));
    double noise = inference_study_misfits(subject, target);
    piece twin = *best;
    bool has_twin = false;
    double worth = fmax(HOPELESS_RESIDUAL, answer_residual_limit(target->problem));
    if (!target->lacks_twin && answer_residual(target) <= worth && twin_is_affordable(best)) {
        twin.tangent = ARENA_NEW(scratch, double, best->parameter_count);
        if (!twin.tangent)
            return error_no_memory(err);
        TRY(twin_find(source, best, last.residual, target->twins, twin.tangent, target->covariance, err));
        inference_scale_covariance(best, noise, target->covariance);
        has_twin = true;
    }
    TRY(tally_fields(subject, best, has_twin ? &twin : NULL, scratch, target, err));
    return answer_add_piece(target, best, has_twin ? &twin : NULL, err);
}

pinn_status conclude_attempt(trainer *source, const piece *best, answer *target, error *err) {
    arena scratch = {0};
    pinn_status status = conclude(source, best, &scratch, target, err);
    arena_free(&scratch);
    return status;
}
