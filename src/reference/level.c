#include "reference/level.h"

#include <math.h>

double peak_of(int count, const double *values) {
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmax(largest, values[i]);
    return largest;
}

void level_answer(level *target, const inquiry *asked, size_t point, const double *state) {
    const problem *source = target->grid.plan->source;
    for (int k = 0; k < source->unknown_count; k++)
        target->values[point * source->unknown_count + k] =
            mesh_interpolate(&target->grid, state, k, asked->points + point * source->variable_count);
}

pinn_status level_solve_start(level *target, const discrete *start, double otherwise, double *state,
                              error *err) {
    TRY(discrete_guess(start, otherwise, state, err));
    newton *solver = NULL;
    pinn_status status = newton_create(start, 1, target->context, &solver, err);
    if (status == PINN_OK)
        status = newton_solve(solver, &(newton_task){.times = {target->grid.plan->start}}, state);
    newton_free(solver);
    return status;
}

pinn_status level_solve(level *target, const scheme *plan, budget *work, const level *coarser,
                        const inquiry *asked, error *err) {
    arena *owner = &target->memory;
    work->entries = 0;
    if (!mesh_create(plan, target->settings.count, work, owner, &target->grid))
        return error_no_memory(err);
    TRY(discrete_create(&target->grid, DISCRETE_PROBLEM, owner, &target->system, err));
    target->state = ARENA_NEW(owner, double, target->system.size);
    target->peaks = ARENA_NEW(owner, double, plan->part_count);
    target->values = ARENA_NEW(owner, double, asked->count * plan->source->unknown_count);
    if (owner->failed)
        return error_no_memory(err);
    return (plan->march < 0 ? level_solve_steady : level_march)(target, coarser, asked, err);
}
