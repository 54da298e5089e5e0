#include "reference/linear.h"

#include <klu.h>
#include <math.h>
#include <string.h>
#include <sunlinsol/sunlinsol_spgmr.h>

enum { KRYLOV_SIZE = 60 };
static const double WORK_PER_FACTOR_FLOP = 0.45;

struct linear {
    const discrete *system;
    budget *work;
    error *err;
    pinn_status status;
    int stage_count, size;
    double tolerance;
    bool is_direct;

    /* Both with rows and columns scaled. KLU takes them as their transposes. */
    sparse wide, narrow;
    double *row_scales, *column_scales;
    klu_common common;
    klu_symbolic *ordering;
    klu_numeric *factors;

    SUNLinearSolver krylov, as_solver;
    SUNMatrix as_matrix;
    N_Vector right, solution, weights;
};

static pinn_status assemble(linear *solver, const double *coupling, bool is_narrow) {
    sparse *matrix = is_narrow ? &solver->narrow : &solver->wide;
    int size = solver->system->size;
    sparse_begin(matrix, solver->size);
    for (int row = 0; row < solver->size; row++) {
        int i = row / size;
        for (int j = 0; j < solver->stage_count; j++) {
            jacobian_request request = {.of_state = i == j,
                                        .of_rate = coupling[i * solver->stage_count + j],
                                        .offset = j * size,
                                        .is_narrow = is_narrow};
            discrete_add_row(solver->system, row % size, &request, matrix);
        }
        sparse_end_row(matrix);
        if (matrix->failed)
            return error_no_memory(solver->err);
        TRY(budget_hold(solver->work, matrix->entry_count, solver->err));

        double sum = 0;
        for (int e = matrix->starts[row]; e < matrix->entry_count; e++) {
            matrix->values[e] *= solver->column_scales[matrix->columns[e]];
            sum += fabs(matrix->values[e]);
        }
        if (!is_narrow)
            solver->row_scales[row] = sum > 0 && isfinite(sum) ? 1 / sum : 1;
        for (int e = matrix->starts[row]; e < matrix->entry_count; e++)
            matrix->values[e] *= solver->row_scales[row];
    }
    return budget_spend(solver->work, 12.0 * matrix->entry_count, solver->err);
}

static pinn_status klu_failure(const linear *solver) {
    if (solver->common.status == KLU_OUT_OF_MEMORY)
        return error_no_memory(solver->err);
    return no_reference(solver->err, "the Jacobian is singular, so the conditions may not fix one solution");
}

static pinn_status decompose(linear *solver) {
    sparse *matrix = solver->is_direct ? &solver->wide : &solver->narrow;
    klu_free_numeric(&solver->factors, &solver->common);
    if (!solver->ordering)
        solver->ordering = klu_analyze(matrix->size, matrix->starts, matrix->columns, &solver->common);
    if (!solver->ordering)
        return klu_failure(solver);

    double expected = WORK_PER_FACTOR_FLOP * solver->ordering->est_flops;
    TRY(budget_hold(solver->work, solver->ordering->lnz, solver->err));
    TRY(budget_spend(solver->work, expected, solver->err));
    solver->factors =
        klu_factor(matrix->starts, matrix->columns, matrix->values, solver->ordering, &solver->common);
    if (!solver->factors || !klu_flops(solver->ordering, solver->factors, &solver->common))
        return klu_failure(solver);
    solver->work->spent += WORK_PER_FACTOR_FLOP * solver->common.flops - expected +
                           20.0 * (solver->factors->lnz + solver->factors->unz) + 100.0 * solver->size;
    return PINN_OK;
}

static pinn_status go_direct(linear *solver) {
    solver->is_direct = true;
    klu_free_symbolic(&solver->ordering, &solver->common);
    return decompose(solver);
}

static pinn_status factor(linear *solver, const double *coupling, const double *sizes) {
    for (int i = 0; i < solver->size; i++)
        solver->column_scales[i] = sizes[solver->system->groups[i % solver->system->size]];
    TRY(assemble(solver, coupling, false));
    if (solver->is_direct)
        return decompose(solver);
    TRY(assemble(solver, coupling, true));
    pinn_status status = decompose(solver);
    return status == PINN_NO_REFERENCE && !budget_is_spent(solver->work) ? go_direct(solver) : status;
}

pinn_status linear_factor(linear *solver, const double *coupling, const double *sizes) {
    solver->status = factor(solver, coupling, sizes);
    return solver->status;
}

static bool substitute(linear *solver, double *values) {
    if (!solver->factors)
        return false;
    solver->work->spent += solver->factors->lnz + solver->factors->unz + 15.0 * solver->size;
    return klu_tsolve(solver->ordering, solver->factors, solver->size, 1, values, &solver->common);
}

static int multiply(void *context, N_Vector x, N_Vector product) {
    linear *solver = context;
    solver->work->spent += solver->wide.entry_count + 30.0 * solver->size;
    sparse_multiply(&solver->wide, N_VGetArrayPointer(x), N_VGetArrayPointer(product));
    return 0;
}

static int precondition(void *context, N_Vector right, N_Vector solution, double tolerance, int side) {
    (void)tolerance;
    (void)side;
    N_VScale(1, right, solution);
    return substitute(context, N_VGetArrayPointer(solution)) ? 0 : -1;
}

/* Any flag but success means that GMRES will not do for this matrix. */
static bool iterate(linear *solver) {
    if (precondition(solver, solver->right, solver->solution, 0, 0) != 0)
        return false;
    double size = N_VWL2Norm(solver->solution, solver->weights);
    return size == 0 || (SUNLinSolSetZeroGuess(solver->krylov, SUNTRUE) == 0 &&
                         SUNLinSolSolve(solver->krylov, NULL, solver->solution, solver->right,
                                        solver->tolerance * size) == 0);
}

static pinn_status solve(linear *solver, const double *right, double *solution) {
    double *scaled = N_VGetArrayPointer(solver->right);
    for (int i = 0; i < solver->size; i++)
        scaled[i] = right[i] * solver->row_scales[i];
    if (!solver->is_direct && !iterate(solver))
        TRY(go_direct(solver));
    if (!solver->is_direct)
        scaled = N_VGetArrayPointer(solver->solution);
    else if (!substitute(solver, scaled))
        return klu_failure(solver);
    for (int i = 0; i < solver->size; i++)
        solution[i] = scaled[i] * solver->column_scales[i];
    return budget_spend(solver->work, 300 + 30.0 * solver->size, solver->err);
}

pinn_status linear_solve(linear *solver, const double *right, double *solution) {
    solver->status = solve(solver, right, solution);
    return solver->status;
}

static int solve_for_sundials(SUNLinearSolver wrapper, SUNMatrix token, N_Vector solution, N_Vector right,
                              double tolerance) {
    (void)token;
    (void)tolerance;
    return linear_solve(wrapper->content, N_VGetArrayPointer(right), N_VGetArrayPointer(solution)) == PINN_OK
               ? 0
               : -1;
}

static SUNLinearSolver_Type solver_type(SUNLinearSolver wrapper) {
    (void)wrapper;
    return SUNLINEARSOLVER_DIRECT;
}

static SUNMatrix_ID matrix_type(SUNMatrix token) {
    (void)token;
    return SUNMATRIX_CUSTOM;
}

static int clear_matrix(SUNMatrix token) {
    (void)token;
    return 0;
}

static pinn_status create_krylov(linear *solver, SUNContext context, error *err) {
    solver->solution = N_VNew_Serial(solver->size, context);
    solver->weights = N_VNew_Serial(solver->size, context);
    if (!solver->solution || !solver->weights)
        return error_no_memory(err);
    double *weights = N_VGetArrayPointer(solver->weights);
    for (int i = 0; i < solver->size; i++)
        weights[i] = solver->system->is_judged[i % solver->system->size] ? 1 : 1e-8;
    solver->krylov = SUNLinSol_SPGMR(solver->right, SUN_PREC_LEFT, KRYLOV_SIZE, context);
    if (!solver->krylov)
        return error_no_memory(err);
    TRY_SUNDIALS(SUNLinSolSetATimes(solver->krylov, solver, multiply), err);
    TRY_SUNDIALS(SUNLinSolSetPreconditioner(solver->krylov, solver, NULL, precondition), err);
    TRY_SUNDIALS(SUNLinSolSetScalingVectors(solver->krylov, solver->weights, solver->weights), err);
    TRY_SUNDIALS(SUNLinSol_SPGMRSetMaxRestarts(solver->krylov, 2), err);
    TRY_SUNDIALS(SUNLinSolInitialize(solver->krylov), err);
    return PINN_OK;
}

pinn_status linear_create(const discrete *system, int stage_count, double tolerance, SUNContext context,
                          linear **made, error *err) {
    linear *solver = *made = memory_allocate(1, sizeof *solver);
    if (!solver)
        return error_no_memory(err);
    int size = stage_count * system->size;
    *solver = (linear){.system = system,
                       .work = system->grid->work,
                       .err = err,
                       .stage_count = stage_count,
                       .size = size,
                       .tolerance = tolerance,
                       .is_direct = !system->can_precondition,
                       .row_scales = memory_allocate(size, sizeof(double)),
                       .column_scales = memory_allocate(size, sizeof(double)),
                       .as_solver = SUNLinSolNewEmpty(context),
                       .as_matrix = SUNMatNewEmpty(context),
                       .right = N_VNew_Serial(size, context)};
    klu_defaults(&solver->common);
    solver->common.btf = false;
    if (!solver->row_scales || !solver->column_scales || !solver->as_solver || !solver->as_matrix ||
        !solver->right)
        return error_no_memory(err);
    solver->as_solver->content = solver;
    solver->as_solver->ops->gettype = solver_type;
    solver->as_solver->ops->solve = solve_for_sundials;
    solver->as_matrix->ops->getid = matrix_type;
    solver->as_matrix->ops->zero = clear_matrix;
    return solver->is_direct ? PINN_OK : create_krylov(solver, context, err);
}

void linear_free(linear *solver) {
    if (!solver)
        return;
    klu_free_numeric(&solver->factors, &solver->common);
    klu_free_symbolic(&solver->ordering, &solver->common);
    (void)SUNLinSolFree(solver->krylov); /* it has no way to fail */
    SUNLinSolFreeEmpty(solver->as_solver);
    SUNMatFreeEmpty(solver->as_matrix);
    N_VDestroy(solver->right);
    N_VDestroy(solver->solution);
    N_VDestroy(solver->weights);
    sparse_free(&solver->wide);
    sparse_free(&solver->narrow);
    memory_free(solver->row_scales);
    memory_free(solver->column_scales);
    memory_free(solver);
}

const double *linear_row_scales(const linear *solver) {
    return solver->row_scales;
}

SUNLinearSolver linear_as_solver(const linear *solver) {
    return solver->as_solver;
}

SUNMatrix linear_as_matrix(const linear *solver) {
    return solver->as_matrix;
}

pinn_status linear_status(const linear *solver) {
    return solver->status;
}
