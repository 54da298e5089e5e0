#include "optim/lbfgs.h"

#include <math.h>
#include <string.h>

#include "optim/line_search.h"

pinn_status lbfgs_create(objective *goal, double *parameters, lbfgs *made, error *err) {
    *made = (lbfgs){.space = {.device = goal->device}, .goal = goal, .parameters = parameters};
    workspace *space = &made->space;
    size_t count = goal->parameter_count;
    made->gradient = workspace_vector(space, count);
    made->direction = workspace_vector(space, count);
    made->trial = workspace_vector(space, count);
    made->trial_gradient = workspace_vector(space, count);
    made->scratch = workspace_vector(space, (size_t)goal->output_count);
    made->steps = workspace_vector(space, LBFGS_MEMORY * count);
    made->changes = workspace_vector(space, LBFGS_MEMORY * count);
    made->spans = ARENA_NEW(&space->host, span, goal->block_count);
    made->losses = ARENA_NEW(&space->host, double, goal->output_count);
    made->trial_losses = ARENA_NEW(&space->host, double, goal->output_count);
    made->scalars = ARENA_NEW(&space->host, double, 2 * goal->scalar_count);
    TRY(workspace_status(space, err));
    for (int b = 0; b < goal->block_count; b++)
        made->spans[b] = block_span(&goal->blocks[b]);
    return PINN_OK;
}

void lbfgs_free(lbfgs *state) {
    workspace_free(&state->space);
}

static double dot(const lbfgs *state, const double *x, const double *y) {
    return state->space.device->run->dot(state->space.device, state->goal->parameter_count, x, y);
}

/* The two-loop recursion. */
static void find_direction(lbfgs *state) {
    backend *device = state->space.device;
    size_t count = state->goal->parameter_count;
    double shares[LBFGS_MEMORY] = {0};
    device->run->combine(device, count, -1, state->gradient, 0, state->direction);
    for (int age = 0; age < state->pair_count; age++) {
        size_t i = (size_t)(state->newest - age + LBFGS_MEMORY) % LBFGS_MEMORY;
        shares[i] = dot(state, state->steps + i * count, state->direction) / state->curvatures[i];
        vector_add(device, count, -shares[i], state->changes + i * count, state->direction);
    }
    if (state->pair_count > 0) {
        const double *change = state->changes + (size_t)state->newest * count;
        vector_scale(device, count, state->curvatures[state->newest] / dot(state, change, change),
                     state->direction);
    }
    for (int age = state->pair_count - 1; age >= 0; age--) {
        size_t i = (size_t)(state->newest - age + LBFGS_MEMORY) % LBFGS_MEMORY;
        double back = dot(state, state->changes + i * count, state->direction) / state->curvatures[i];
        vector_add(device, count, shares[i] - back, state->steps + i * count, state->direction);
    }
}

/* Holds the scalars that the direction pushes against their limits, and returns the longest step that
 * keeps the others inside. */
static double respect_limits(lbfgs *state) {
    const objective *goal = state->goal;
    size_t count = (size_t)goal->scalar_count;
    double *values = state->scalars, *direction = values + count, longest = INFINITY;
    vector_download(goal->device, count, state->parameters, values);
    vector_download(goal->device, count, state->direction, direction);
    for (size_t i = 0; i < count; i++) {
        double room = (direction[i] > 0 ? goal->upper[i] : goal->lower[i]) - values[i];
        if (fabs(room) <= 1e-12 * fabs(values[i]) || fabs(room) <= 1e-12 * fabs(direction[i]))
            direction[i] = 0;
        else if (direction[i] != 0)
            longest = fmin(longest, room / direction[i]);
    }
    vector_upload(goal->device, count, direction, state->direction);
    return longest;
}

static line_point try_length(void *context, double length) {
    lbfgs *state = context;
    objective *goal = state->goal;
    vector_copy(goal->device, goal->parameter_count, state->parameters, state->trial);
    vector_add(goal->device, goal->parameter_count, length, state->direction, state->trial);
    objective_clamp(goal, state->trial);
    double loss = objective_gradient(goal, state->spans, state->trial, state->scratch, state->trial_losses,
                                     state->trial_gradient);
    return (line_point){length, loss, dot(state, state->trial_gradient, state->direction)};
}

static void accept(lbfgs *state, line_point start, line_point found) {
    backend *device = state->space.device;
    size_t count = state->goal->parameter_count;
    double curvature = found.length * (found.slope - start.slope);
    if (curvature > 0) {
        state->newest = (state->newest + 1) % LBFGS_MEMORY;
        state->pair_count += state->pair_count < LBFGS_MEMORY;
        size_t offset = (size_t)state->newest * count;
        device->run->combine(device, count, found.length, state->direction, 0, state->steps + offset);
        vector_copy(device, count, state->trial_gradient, state->changes + offset);
        vector_add(device, count, -1, state->gradient, state->changes + offset);
        state->curvatures[state->newest] = curvature;
    }
    vector_copy(device, count, state->trial, state->parameters);
    vector_copy(device, count, state->trial_gradient, state->gradient);
    memcpy(state->losses, state->trial_losses, (size_t)state->goal->output_count * sizeof(double));
    state->loss = found.value;
}

static bool search(lbfgs *state) {
    find_direction(state);
    double longest = respect_limits(state);
    line_point start = {0, state->loss, dot(state, state->gradient, state->direction)}, found;
    if (!(start.slope < 0))
        return false;
    double first_length = state->pair_count > 0 ? 1 : fmin(1, state->loss / -start.slope);
    if (!line_search(try_length, state, start, first_length, longest, &found))
        return false;
    accept(state, start, found);
    return true;
}

step_outcome lbfgs_step(lbfgs *state) {
    if (!state->has_gradient) {
        state->loss = objective_gradient(state->goal, state->spans, state->parameters, state->scratch,
                                         state->losses, state->gradient);
        if (!isfinite(state->loss + dot(state, state->gradient, state->gradient)))
            return STEP_NOT_FINITE;
        state->has_gradient = true;
    }
    if (search(state))
        return STEP_IMPROVED;
    if (state->pair_count == 0)
        return STEP_FAILED;
    state->pair_count = 0; /* the remembered curvature may be what misled it */
    return search(state) ? STEP_IMPROVED : STEP_FAILED;
}

void lbfgs_reweigh(lbfgs *state) {
    state->has_gradient = false;
    state->pair_count = 0;
}

void lbfgs_archive(lbfgs *state, archive *store) {
    size_t count = LBFGS_MEMORY * state->goal->parameter_count;
    archive_int(store, &state->pair_count, 0, LBFGS_MEMORY);
    archive_int(store, &state->newest, 0, LBFGS_MEMORY - 1);
    archive_reals(store, LBFGS_MEMORY, state->curvatures);
    vector_archive(state->space.device, count, state->steps, store);
    vector_archive(state->space.device, count, state->changes, store);
}
