#include "solve/conclude.h"

#include <math.h>
#include <string.h>

#include "solve/inference.h"
#include "solve/spots.h"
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

/* Blanks the coordinates that say nothing about the demand. */
static void keep_located(const demand *item, int count, double *point) {
    for (int v = 0; v < count; v++)
        point[v] = demand_locates(item, v) ? point[v] : NAN;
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
    keep_located(item, count, point);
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

/* What is known of a piece before it joins an answer. */
typedef struct examination {
    attempt *subject;
    const piece *best;
    arena memory;
    double residual;
    const double *values; /* of the unknowns, as the survey lays them out */
    spread *spreads;      /* [unknown] */
    spot_reading *unseen; /* [demand]: {0} unless its spots hold more than the survey shows */
    twin other;
    bool has_twin;
    double *changes; /* [unknown]: the mean square of the twin's difference */
    double *slacks;  /* [unknown]: how far the probes stray, apart from a constant */
} examination;

static double assumed_scale(const examination *exam, int k) {
    bool has_units = exam->subject->scene.problem->unknowns[k].ansatz == EXPR_NONE;
    return has_units ? exam->best->fields[k].scale : 0;
}

/* Leaves in the survey each unknown's difference from the best piece's. */
static pinn_status survey_difference(examination *exam, const double *tangent, error *err) {
    survey *fields = &exam->subject->fields;
    TRY(survey_take(fields, exam->best->parameters, tangent, 0, err));
    for (size_t i = 0, count = objective_row_count(&fields->system.goal); i < count; i++)
        fields->values[i] -= exam->values[i];
    return PINN_OK;
}

/* What the statements leave free on purpose is no error. */
static double difference(const examination *exam, int k, bool counts_constant) {
    problem *source = exam->subject->scene.problem;
    sample values = survey_sample(&exam->subject->fields, k, 0);
    bool is_potential = unknown_is_potential(source, k);
    if (is_potential && source->time >= 0)
        return 0;
    return counts_constant && !is_potential ? sample_rms(values) : sample_spread(values).deviation;
}

/* The slack of the loosest unknown, relative to its size. */
static double find_slack(const examination *exam) {
    double most = 0;
    for (int k = 0; k < exam->best->field_count; k++) {
        field_tally own = {0};
        add_spread(&own, 1, exam->spreads[k], assumed_scale(exam, k));
        most = fmax(most, exam->slacks[k] / field_tally_size(own));
    }
    return most;
}

static pinn_status compare_with_twin(trainer *source, const answer *earlier, double density,
                                     examination *exam, error *err) {
    exam->other.density = density;
    TRY(twin_find(source, exam->best, exam->residual, earlier->twins, &exam->other, err));
    TRY(survey_difference(exam, exam->other.tangent, err));
    for (int k = 0; k < exam->best->field_count; k++) {
        exam->changes[k] = pow(difference(exam, k, true), 2);
        exam->slacks[k] = 0;
    }
    for (int p = 0; p < TWIN_PROBES; p++) {
        TRY(survey_difference(exam, exam->other.probes[p], err));
        for (int k = 0; k < exam->best->field_count; k++)
            exam->slacks[k] = hypot(exam->slacks[k], difference(exam, k, false) / sqrt(TWIN_PROBES));
    }
    return PINN_OK;
}

static pinn_status find_unseen(examination *exam, error *err) {
    const attempt *subject = exam->subject;
    exam->unseen = ARENA_NEW(&exam->memory, spot_reading, subject->demands.count);
    if (!exam->unseen)
        return error_no_memory(err);
    for (int d = 0; d < subject->demands.count; d++) {
        spot_reading spots;
        TRY(spots_read(subject, d, exam->best, &exam->memory, &spots, err));
        double seen = sample_rms(survey_sample(&subject->gauges, d, GAUGE_VALUE));
        if (spots.mass > seen / attempt_judged_scale(subject, d))
            exam->unseen[d] = spots;
    }
    return PINN_OK;
}

static pinn_status examine(trainer *source, const answer *earlier, examination *exam, error *err) {
    attempt *subject = exam->subject;
    const piece *best = exam->best;
    arena *owner = &exam->memory;
    reading last;
    TRY(attempt_read(subject, best->parameters, best->tangent, 0, &last, err));
    exam->residual = last.residual;
    TRY(find_unseen(exam, err));
    TRY(survey_take(&subject->fields, best->parameters, best->tangent, 0, err));
    exam->values = arena_copy(owner, subject->fields.values,
                              objective_row_count(&subject->fields.system.goal), sizeof(double));
    exam->spreads = ARENA_NEW(owner, spread, best->field_count);
    exam->changes = ARENA_NEW(owner, double, best->field_count);
    exam->slacks = ARENA_NEW(owner, double, best->field_count);
    exam->other.tangent = ARENA_NEW(owner, double, best->parameter_count);
    exam->other.covariance = earlier->covariance;
    for (int p = 0; p < TWIN_PROBES; p++)
        exam->other.probes[p] = ARENA_NEW(owner, double, best->parameter_count);
    if (owner->failed)
        return error_no_memory(err);
    for (int k = 0; k < best->field_count; k++)
        exam->spreads[k] = sample_spread(survey_sample(&subject->fields, k, 0));
    double worth = fmax(HOPELESS_RESIDUAL, answer_residual_limit(earlier->problem));
    exam->has_twin = !earlier->lacks_twin && last.residual <= worth && twin_is_affordable(best);
    if (!exam->has_twin)
        return PINN_OK;
    TRY(compare_with_twin(source, earlier, 1, exam, err));
    /* A network that has grown sharp at a kink can stray there between the twin's points. More points take
     * that slack away, and leave the problem's own. */
    double density = twin_closer_density(best);
    if (find_slack(exam) > ANSWER_MOST_SLACK && density > 1)
        TRY(compare_with_twin(source, earlier, density, exam, err));
    return PINN_OK;
}

/* Growth in time is left to the windows and their twins, and what measurements leave open to the standard
 * errors. A short window hides a missing boundary condition, though. */
static double find_magnification(const examination *exam) {
    const attempt *subject = exam->subject;
    if (problem_can_march(subject->scene.problem) && !problem_may_lack_conditions(subject->scene.problem))
        return 0;
    for (int d = 0; d < subject->demands.count; d++)
        if (subject->demands.items[d].kind == STATEMENT_MEASUREMENT)
            return 0;
    double most = 0;
    for (int k = 0; k < exam->best->field_count; k++) {
        double size = fmax(exam->spreads[k].deviation, fabs(exam->best->fields[k].scale));
        most = fmax(most, exam->slacks[k] / size / exam->residual);
    }
    return most;
}

/* The twin is as blind to it as the piece, and a brief pulse lasts beyond its window. */
static void tally_unseen(const examination *exam, int d, answer *target) {
    const demand *item = &exam->subject->demands.items[d];
    problem *source = exam->subject->scene.problem;
    spot_reading spots = exam->unseen[d];
    statement_tally *tally = &target->statements[item->statement];
    tally->squares += spots.mass * spots.mass;
    for (int k = 0; spots.mass > 0 && k < source->unknown_count; k++)
        if (mentions_unknown(source, item->residual, k))
            target->fields[k].change += pow(spots.mass * assumed_scale(exam, k), 2);
    if (spots.worst > tally->worst) {
        size_t count = (size_t)source->variable_count;
        double *point = target->worst_points + (size_t)item->statement * count;
        tally->worst = spots.worst;
        keep_located(item, source->variable_count, memcpy(point, spots.worst_point, count * sizeof *point));
    }
}

static bool is_admitted(const examination *exam, admission limits) {
    for (int d = 0; d < exam->subject->demands.count; d++)
        if (exam->unseen[d].mass > limits.most_unseen)
            return false;
    return !(find_slack(exam) > limits.most_slack);
}

static pinn_status add_to_answer(const examination *exam, answer *target, error *err) {
    attempt *subject = exam->subject;
    double share = share_of_time(subject);
    TRY(tally_residuals(subject, exam->best, target, err));
    for (int d = 0; d < subject->demands.count; d++)
        tally_unseen(exam, d, target);
    double noise = inference_study_misfits(subject, target);
    inference_scale_covariance(exam->best, noise, target->covariance);
    for (int k = 0; k < exam->best->field_count; k++) {
        add_spread(&target->fields[k], share, exam->spreads[k], assumed_scale(exam, k));
        target->fields[k].change += share * exam->changes[k];
    }
    target->slack = fmax(target->slack, find_slack(exam));
    target->magnification = fmax(target->magnification, find_magnification(exam));
    piece other = *exam->best;
    other.tangent = exam->other.tangent;
    return answer_add_piece(target, exam->best, exam->has_twin ? &other : NULL, err);
}

pinn_status conclude_attempt(trainer *source, const piece *best, admission limits, answer *target,
                             error *err) {
    examination exam = {.subject = source->attempt, .best = best};
    pinn_status status = examine(source, target, &exam, err);
    if (status == PINN_OK && is_admitted(&exam, limits))
        status = add_to_answer(&exam, target, err);
    arena_free(&exam.memory);
    return status;
}
