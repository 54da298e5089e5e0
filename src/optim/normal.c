#include "optim/normal.h"

#include <math.h>
#include <string.h>

static size_t row_capacity(size_t parameter_count, size_t row_count) {
    size_t most = 4 * parameter_count + 4096;
    return row_count < most ? row_count : most;
}

double normal_memory(size_t parameter_count, size_t row_count) {
    double size = (double)parameter_count;
    return sizeof(double) * size * ((double)row_capacity(parameter_count, row_count) + 4 * size);
}

void normal_create(objective *goal, workspace *space, normal_equations *made) {
    size_t count = goal->parameter_count, rows = objective_row_count(goal);
    *made = (normal_equations){.goal = goal, .capacity = row_capacity(count, rows)};
    made->is_held = made->capacity == rows;
    made->is_dual = rows < count && goal->team.size == 1;
    made->size = made->is_dual ? rows : count;
    made->jacobian = workspace_vector(space, made->capacity * count);
    made->residuals = workspace_vector(space, made->capacity);
    made->gram = workspace_vector(space, made->size * made->size);
    made->factor = workspace_vector(space, made->size * made->size);
    made->gradient = workspace_vector(space, count);
    made->scratch = workspace_vector(space, count);
    made->losses = ARENA_NEW(&space->host, double, goal->output_count);
    made->column_scales = ARENA_NEW(&space->host, double, goal->scalar_count);
    made->host_scratch = ARENA_NEW(&space->host, double, count + 2 * (size_t)goal->scalar_count);
}

static void differentiate(normal_equations *system, const chunk_pass *walk, const double *parameters) {
    objective *goal = system->goal;
    model_point at = {.count = goal->parameter_count, .parameters = parameters};
    goal->device->run->jacobian(goal->device, walk->job_count, goal->jobs, at, system->residuals,
                                system->jacobian, walk->rows);
}

static void scale_scalars(normal_equations *system, const span *spans, const double *parameters) {
    objective *goal = system->goal;
    backend *device = goal->device;
    size_t count = (size_t)goal->scalar_count;
    double *squares = system->host_scratch, *slopes = squares + count, *values = slopes + count;
    memset(squares, 0, 2 * count * sizeof *squares);
    for (chunk_pass walk = pass_begin(goal, goal->block_count, spans, system->capacity); pass_next(&walk);) {
        differentiate(system, &walk, parameters);
        for (size_t i = 0; i < count; i++) {
            const double *column = system->jacobian + i * walk.rows;
            squares[i] += device->run->dot(device, walk.rows, column, column);
            slopes[i] += device->run->dot(device, walk.rows, column, system->residuals);
        }
    }
    objective_sum(goal, 2 * count, squares);
    vector_download(device, count, parameters, values);
    for (size_t i = 0; i < count; i++) {
        bool is_blocked = slopes[i] > 0 ? values[i] <= goal->lower[i] : values[i] >= goal->upper[i];
        system->column_scales[i] = squares[i] > 0 && !is_blocked ? 1 / sqrt(squares[i]) : 0;
    }
}

static double find_trace(normal_equations *system) {
    backend *device = system->goal->device;
    device->run->copy_matrix(device, 1, system->size, system->gram, system->size + 1, system->scratch, 1);
    vector_download(device, system->size, system->scratch, system->host_scratch);
    double trace = 0;
    for (size_t i = 0; i < system->size; i++)
        trace += system->host_scratch[i];
    return trace;
}

bool normal_build(normal_equations *system, const span *spans, const double *parameters) {
    objective *goal = system->goal;
    backend *device = goal->device;
    size_t count = goal->parameter_count;
    if (goal->scalar_count > 0)
        scale_scalars(system, spans, parameters);
    memset(system->losses, 0, (size_t)goal->output_count * sizeof(double));
    system->rows = 0;
    for (chunk_pass walk = pass_begin(goal, goal->block_count, spans, system->capacity); pass_next(&walk);) {
        double kept = system->rows > 0;
        size_t rows = system->rows = walk.rows;
        if (goal->scalar_count == 0 || !system->is_held)
            differentiate(system, &walk, parameters);
        for (int i = 0; i < goal->scalar_count; i++)
            vector_scale(device, rows, system->column_scales[i], system->jacobian + (size_t)i * rows);
        pass_add_losses(&walk, system->residuals, system->losses);
        device->run->multiply(device, true, rows, count, 1, system->jacobian, rows, 1, system->residuals,
                              kept, system->gradient);
        device->run->gram(device, system->is_dual, rows, count, system->jacobian, rows, kept, system->gram);
    }
    if (system->rows == 0) { /* a rank with no points */
        vector_clear(device, count, system->gradient);
        vector_clear(device, count * count, system->gram);
    }
    objective_sum(goal, (size_t)goal->output_count, system->losses);
    objective_sum_vector(goal, count, system->gradient);
    objective_sum_vector(goal, system->size * system->size, system->gram);
    system->loss = objective_total(goal, system->losses);
    system->trace = find_trace(system);
    return isfinite(system->loss) && isfinite(system->trace);
}

bool normal_factorise(normal_equations *system, double damping) {
    backend *device = system->goal->device;
    return device->run->cholesky(device, system->size, system->gram, damping, system->factor);
}

static void apply_inverse(normal_equations *system, double *vector) {
    backend *device = system->goal->device;
    device->run->solve_triangular(device, true, system->size, system->factor, system->size, 1, vector);
    device->run->solve_triangular(device, false, system->size, system->factor, system->size, 1, vector);
}

static void pull_back(normal_equations *system, const double *rows, double *step) {
    objective *goal = system->goal;
    if (system->rows > 0)
        goal->device->run->multiply(goal->device, true, system->rows, goal->parameter_count, -1,
                                    system->jacobian, system->rows, 1, rows, 0, step);
    else
        vector_clear(goal->device, goal->parameter_count, step);
    objective_sum_vector(goal, goal->parameter_count, step);
}

void normal_solve(normal_equations *system, const double *rows, double *step) {
    backend *device = system->goal->device;
    if (system->is_dual) {
        vector_copy(device, system->size, rows ? rows : system->residuals, system->scratch);
        apply_inverse(system, system->scratch);
        pull_back(system, system->scratch, step);
        return;
    }
    if (rows)
        pull_back(system, rows, step);
    else
        device->run->combine(device, system->size, -1, system->gradient, 0, step);
    apply_inverse(system, step);
}

void normal_move(normal_equations *system, const double *parameters, const double *step, double *moved) {
    objective *goal = system->goal;
    vector_copy(goal->device, goal->parameter_count, step, moved);
    for (int i = 0; i < goal->scalar_count; i++)
        vector_scale(goal->device, 1, system->column_scales[i], moved + i);
    vector_add(goal->device, goal->parameter_count, 1, parameters, moved);
    objective_clamp(goal, moved);
}
