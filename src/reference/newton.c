#include "reference/newton.h"

#include <math.h>
#include <string.h>

enum { FAR_ITERATIONS = 60, NEAR_ITERATIONS = 12, POLISH_ITERATIONS = 30 };
static const double RESIDUAL_TOLERANCE = 1e-12; /* relative to the terms of each row */
static const double MOST_NOISE = 1e-5;

struct newton {
    const discrete *system;
    error *err;
    int stage_count, size;
    newton_task *task;
    linear *jacobian;
    void *kinsol;
    N_Vector iterate, state_scales, row_scales;
    arena memory;
    double *rate, *residual, *correction, *sizes;
};

/* One Jacobian, from the middle stage, serves them all. */
static bool evaluate(newton *solver, const double *stages, bool with_slopes, double *residual) {
    const newton_task *task = solver->task;
    size_t size = solver->system->size;
    bool is_finite = true;
    for (int i = 0; i < solver->stage_count; i++) {
        memset(solver->rate, 0, size * sizeof *solver->rate);
        for (int j = 0; j < solver->stage_count && task->base; j++)
            for (size_t e = 0; e < size; e++)
                solver->rate[e] +=
                    task->coupling[i * solver->stage_count + j] * (stages[j * size + e] - task->base[e]);
        moment now = {task->times[i], stages + i * size, solver->rate};
        bool is_middle = i == solver->stage_count / 2;
        if (!discrete_residual(solver->system, &now, with_slopes && is_middle, residual + i * size))
            is_finite = false;
    }
    for (int e = 0; e < solver->size && task->target; e++)
        residual[e] -= task->target[e];
    return is_finite;
}

/* The floor is for an unknown that is zero but for rounding. */
static void measure(newton *solver, const double *stages, const double *correction) {
    const discrete *system = solver->system;
    memset(solver->sizes, 0, system->group_count * sizeof *solver->sizes);
    double largest = 0;
    for (int e = 0; e < solver->size; e++) {
        int entry = e % system->size;
        int group = system->groups[entry];
        double size = fabs(stages[e]) + (correction ? fabs(correction[e]) : 0);
        if (size > solver->sizes[group])
            solver->sizes[group] = size;
        if (size > largest && system->is_judged[entry])
            largest = size;
    }
    for (int g = 0; g < system->group_count; g++)
        solver->sizes[g] = largest > 0 ? fmax(solver->sizes[g], 1e-6 * largest) : 1;
}

static pinn_status not_finite(const newton *solver) {
    return no_reference(solver->err, "a statement is not a finite number on the grid");
}

static pinn_status linearise(newton *solver, const double *stages) {
    if (!evaluate(solver, stages, true, solver->residual))
        return not_finite(solver);
    return linear_factor(solver->jacobian, solver->task->coupling, solver->sizes);
}

static int residual_for_kinsol(N_Vector stages, N_Vector residual, void *context) {
    return evaluate(context, N_VGetArrayPointer(stages), false, N_VGetArrayPointer(residual)) ? 0 : 1;
}

static int jacobian_for_kinsol(N_Vector stages, N_Vector residual, SUNMatrix token, void *context,
                               N_Vector scratch, N_Vector more_scratch) {
    (void)residual;
    (void)token;
    (void)scratch;
    (void)more_scratch;
    return linearise(context, N_VGetArrayPointer(stages)) == PINN_OK ? 0 : -1;
}

/* From far away, only a first correction tells how large the answer is. */
static pinn_status prepare(newton *solver, const double *stages) {
    measure(solver, stages, NULL);
    if (solver->task->start != NEWTON_NEXT)
        TRY(linearise(solver, stages));
    if (solver->task->start == NEWTON_FAR) {
        TRY(linear_solve(solver->jacobian, solver->residual, solver->correction));
        measure(solver, stages, solver->correction);
        TRY(linearise(solver, stages));
    }
    double *state_scales = N_VGetArrayPointer(solver->state_scales);
    for (int e = 0; e < solver->size; e++)
        state_scales[e] = 1 / solver->sizes[solver->system->groups[e % solver->system->size]];
    memcpy(N_VGetArrayPointer(solver->row_scales), linear_row_scales(solver->jacobian),
           solver->size * sizeof(double));
    return PINN_OK;
}

static pinn_status diverged(const newton *solver) {
    return no_reference(solver->err, "Newton's method does not converge; there may be no solution, or many, "
                                     "or a guess for the unknowns may help");
}

static pinn_status run_kinsol(newton *solver) {
    bool is_far = solver->task->start == NEWTON_FAR;
    TRY_SUNDIALS(KINSetNumMaxIters(solver->kinsol, is_far ? FAR_ITERATIONS : NEAR_ITERATIONS), solver->err);
    TRY_SUNDIALS(KINSetMaxSetupCalls(solver->kinsol, is_far ? 1 : NEAR_ITERATIONS), solver->err);
    int flag = KINSol(solver->kinsol, solver->iterate, solver->stage_count == 1 ? KIN_LINESEARCH : KIN_NONE,
                      solver->state_scales, solver->row_scales);
    TRY(linear_status(solver->jacobian));
    switch (flag) {
    case KIN_SUCCESS:
    case KIN_INITIAL_GUESS_OK:
    /* Rounding can stall it at the answer. Polishing tells. */
    case KIN_STEP_LT_STPTOL:
    case KIN_LINESEARCH_NONCONV:
    case KIN_LINESEARCH_BCFAIL:
    case KIN_MAXITER_REACHED:
        return PINN_OK;
    case KIN_MEM_FAIL:
        return error_no_memory(solver->err);
    default:
        return diverged(solver);
    }
}

static double apply_correction(newton *solver, double *stages) {
    const discrete *system = solver->system;
    double largest = 0;
    for (int e = 0; e < solver->size; e++) {
        int entry = e % system->size;
        double step = fabs(solver->correction[e]) / solver->sizes[system->groups[entry]];
        stages[e] -= solver->correction[e];
        if (system->is_judged[entry] && step > largest)
            largest = step;
        if (!isfinite(step))
            largest = INFINITY;
    }
    return largest;
}

/* A small residual can hide a large error when differences are this ill-conditioned. So go on until the
 * corrections themselves stop shrinking. */
static pinn_status polish(newton *solver, double *stages) {
    newton_task *task = solver->task;
    measure(solver, stages, NULL);
    double previous = INFINITY;
    for (int i = 0; i < POLISH_ITERATIONS; i++) {
        if (!evaluate(solver, stages, false, solver->residual))
            return diverged(solver);
        TRY(linear_solve(solver->jacobian, solver->residual, solver->correction));
        task->noise = apply_correction(solver, stages);
        if (task->noise <= fmax(task->accuracy, 1e-14) || !(task->noise < 0.7 * previous))
            break;
        previous = task->noise;
    }
    return task->noise <= MOST_NOISE ? PINN_OK : diverged(solver);
}

pinn_status newton_solve(newton *solver, newton_task *task, double *stages) {
    solver->task = task;
    TRY(prepare(solver, stages));
    double *iterate = N_VGetArrayPointer(solver->iterate);
    memcpy(iterate, stages, solver->size * sizeof *stages);
    TRY(run_kinsol(solver));
    memcpy(stages, iterate, solver->size * sizeof *stages);
    return polish(solver, stages);
}

static pinn_status configure(newton *solver, error *err) {
    void *kinsol = solver->kinsol;
    TRY_SUNDIALS(sundials_silence_kinsol(kinsol), err);
    TRY_SUNDIALS(KINInit(kinsol, residual_for_kinsol, solver->iterate), err);
    TRY_SUNDIALS(KINSetUserData(kinsol, solver), err);
    TRY_SUNDIALS(
        KINSetLinearSolver(kinsol, linear_as_solver(solver->jacobian), linear_as_matrix(solver->jacobian)),
        err);
    TRY_SUNDIALS(KINSetJacFn(kinsol, jacobian_for_kinsol), err);
    TRY_SUNDIALS(KINSetNoInitSetup(kinsol, SUNTRUE), err);
    TRY_SUNDIALS(KINSetFuncNormTol(kinsol, RESIDUAL_TOLERANCE), err);
    TRY_SUNDIALS(KINSetScaledStepTol(kinsol, 1e-14), err);
    TRY_SUNDIALS(KINSetMaxNewtonStep(kinsol, 1e8), err);
    return PINN_OK;
}

pinn_status newton_create(const discrete *system, int stage_count, SUNContext context, newton **made,
                          error *err) {
    newton *solver = *made = memory_allocate(1, sizeof *solver);
    if (!solver)
        return error_no_memory(err);
    int size = stage_count * system->size;
    *solver = (newton){.system = system,
                       .err = err,
                       .stage_count = stage_count,
                       .size = size,
                       .kinsol = KINCreate(context),
                       .iterate = N_VNew_Serial(size, context),
                       .state_scales = N_VNew_Serial(size, context),
                       .row_scales = N_VNew_Serial(size, context)};
    solver->rate = ARENA_NEW(&solver->memory, double, system->size);
    solver->residual = ARENA_NEW(&solver->memory, double, size);
    solver->correction = ARENA_NEW(&solver->memory, double, size);
    solver->sizes = ARENA_NEW(&solver->memory, double, system->group_count);
    if (solver->memory.failed || !solver->kinsol || !solver->iterate || !solver->state_scales ||
        !solver->row_scales)
        return error_no_memory(err);
    TRY(linear_create(system, stage_count, 1e-6, context, &solver->jacobian, err));
    return configure(solver, err);
}

void newton_free(newton *solver) {
    if (!solver)
        return;
    KINFree(&solver->kinsol);
    linear_free(solver->jacobian);
    N_VDestroy(solver->iterate);
    N_VDestroy(solver->state_scales);
    N_VDestroy(solver->row_scales);
    arena_free(&solver->memory);
    memory_free(solver);
}
