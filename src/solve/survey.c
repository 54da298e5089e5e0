#include "solve/survey.h"

#include <math.h>
#include <string.h>

enum { CURVE_POINTS = 512, FIELD_POINTS = 2048, BOUNDARY_POINTS = 512, SEED_SURVEY = 0x5e00 };

static pinn_status create_buffers(survey *made, error *err) {
    objective *goal = &made->system.goal;
    size_t rows = objective_row_count(goal);
    made->spans = ARENA_NEW(&goal->space.host, span, goal->block_count);
    made->first_rows = ARENA_NEW(&goal->space.host, size_t, goal->block_count);
    made->values = ARENA_NEW(&goal->space.host, double, rows);
    made->parameters = workspace_vector(&goal->space, goal->parameter_count);
    made->tangent = workspace_vector(&goal->space, goal->parameter_count);
    made->rows = workspace_vector(&goal->space, rows);
    TRY(workspace_status(&goal->space, err));
    rows = 0;
    for (int b = 0; b < goal->block_count; b++) {
        made->spans[b] = (span){.block = &goal->blocks[b], .count = goal->blocks[b].count, .factor = 1};
        made->first_rows[b] = rows;
        rows += goal->blocks[b].count * (size_t)goal->blocks[b].output_count;
    }
    return PINN_OK;
}

pinn_status survey_open(const scene *where, demand_list demands, const piece *live, term_purpose purpose,
                        backend *host, const team *group, survey *made, error *err) {
    *made = (survey){.team = group};
    /* A finer quadrature than training's shows a network that has learned to please the nodes. */
    system_request request = {
        .scene = where,
        .demands = demands,
        .live = live,
        .purpose = purpose,
        .seed = derived_seed(where->problem->settings.seed, SEED_SURVEY),
        .quadrature_refinement = 2,
        .budget = {.points = where->problem->variable_count > 1 ? FIELD_POINTS : CURVE_POINTS,
                   .boundary_points = BOUNDARY_POINTS}};
    TRY(system_open(&request, host, &made->system, err));
    pinn_status status = create_buffers(made, err);
    if (status != PINN_OK)
        survey_close(made);
    return status;
}

void survey_close(survey *target) {
    system_close(&target->system);
    *target = (survey){0};
}

pinn_status follow_first_rank(const team *group, size_t count, double *values, error *err) {
    if (!group || group->size == 1)
        return PINN_OK;
    if (group->rank > 0)
        memset(values, 0, count * sizeof *values);
    return group->sum(group->context, values, count, err);
}

pinn_status survey_take(survey *target, const double *parameters, const double *tangent, uint64_t round,
                        error *err) {
    objective *goal = &target->system.goal;
    backend *host = goal->device;
    size_t count = goal->parameter_count;
    model_point at = {count, count > 0 ? target->parameters : NULL, tangent ? target->tangent : NULL};
    vector_upload(host, count, parameters, target->parameters);
    if (tangent)
        vector_upload(host, count, tangent, target->tangent);
    for (int b = 0; b < goal->block_count; b++)
        target->spans[b].first = goal->blocks[b].period ? 0 : round * goal->blocks[b].count;
    chunk_pass walk = pass_begin(goal, goal->block_count, target->spans, SIZE_MAX);
    if (pass_next(&walk)) {
        host->run->evaluate(host, walk.job_count, goal->jobs, at, target->rows);
        vector_download(host, walk.rows, target->rows, target->values);
    }
    TRY(objective_status(goal, err));
    return follow_first_rank(target->team, walk.rows, target->values, err);
}

sample survey_sample(const survey *source, int demand_index, int gauge) {
    demand_place place = source->system.places[demand_index];
    if (place.block < 0)
        return (sample){0};
    const term_block *part = &source->system.goal.blocks[place.block];
    size_t output = (size_t)(place.output - part->first_output) + (size_t)gauge;
    return (sample){part->count, source->values + source->first_rows[place.block] + output * part->count};
}

pinn_status survey_point(const survey *source, int demand_index, size_t position, int count, double *point,
                         error *err) {
    int b = source->system.places[demand_index].block;
    return system_point(&source->system, b, source->spans[b].first + position, count, point, NULL, err);
}

double sample_rms(sample values) {
    double sum = 0;
    for (size_t i = 0; i < values.count; i++)
        sum += values.values[i] * values.values[i];
    return values.count > 0 ? sqrt(sum / (double)values.count) : 0;
}

double sample_mean_size(sample values) {
    double sum = 0;
    for (size_t i = 0; i < values.count; i++)
        sum += fabs(values.values[i]);
    return values.count > 0 ? sum / (double)values.count : 0;
}

spread sample_spread(sample values) {
    if (values.count == 0)
        return (spread){0};
    /* About the first value, so that a constant has a deviation of exactly zero. */
    double origin = values.values[0], mean = 0, squares = 0;
    for (size_t i = 0; i < values.count; i++)
        mean += (values.values[i] - origin) / (double)values.count;
    for (size_t i = 0; i < values.count; i++)
        squares += pow(values.values[i] - origin - mean, 2);
    return (spread){origin + mean, sqrt(squares / (double)values.count)};
}
