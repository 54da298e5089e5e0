#include "pde/check/checks.h"

#include "pde/read/inspect.h"
#include "pde/read/scope.h"

/* What the statements mention, up to those of the kind `last`. */
static usage usage_up_to(const problem *source, statement_kind last, expr *roots) {
    int count = 0;
    for (int i = 0; i < source->statement_count && source->statements[i].kind <= last; i++) {
        roots[count++] = source->statements[i].left;
        roots[count++] = source->statements[i].right;
    }
    return inspect_usage(source, count, roots);
}

static usage usage_of_ansatzes(const problem *source, expr *roots) {
    int count = 0;
    for (int k = 0; k < source->unknown_count; k++)
        if (source->unknowns[k].ansatz != EXPR_NONE)
            roots[count++] = source->unknowns[k].ansatz;
    return inspect_usage(source, count, roots);
}

pinn_status check_mentions(problem *target, error *err) {
    expr roots[2 * LIMIT_STATEMENTS];
    usage in_equations = usage_up_to(target, STATEMENT_EQUATION, roots);
    usage anywhere = usage_up_to(target, STATEMENT_MEASUREMENT, roots);
    usage in_ansatzes = usage_of_ansatzes(target, roots);
    TRY(expr_pool_status(target->pool, err));
    for (int i = 0; i < target->scope->symbol_count; i++) {
        const symbol *named = target->scope->symbols[i];
        int k = named->index;
        /* An unknown of fewer variables, such as the flux through a wall, may live in a condition alone. */
        if (named->kind == SYMBOL_UNKNOWN && !in_equations.unknowns[k] &&
            (!anywhere.unknowns[k] || target->unknowns[k].argument_count == target->variable_count))
            return problem_error(
                target, named->place, err,
                "no equation mentions the unknown `%s`; add one, or remove it from `unknowns`", named->name);
        if (named->kind == SYMBOL_LEARNED && !anywhere.learned[k] && !in_ansatzes.learned[k])
            return problem_error(target, named->place, err,
                                 "no statement mentions `%s`, so it cannot be learned; use it, or remove it",
                                 named->name);
    }
    return PINN_OK;
}
