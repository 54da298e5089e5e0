/* Arguments that leave the domain, and known terms that are not finite. Fields stay open throughout, so an
 * argument that depends on the solution is not judged. */
#include <math.h>

#include "pde/check/checks.h"

enum { SAMPLES_MOVED = 4 };

/* Of a range. Equations hold in the open interior, so the search stops just short of the ends. */
static const double INSET = 1e-7;

typedef struct excursion {
    expr field; /* EXPR_NONE while there is none */
    const variable *range;
    double coordinate;
} excursion;

static reading watch_arguments(evaluator *ev, expr e, const expr_node *field) {
    excursion *found = ev->context;
    for (int i = 0; i < field->operand_count; i++) {
        const variable *range = &ev->source->variables[ev->source->unknowns[field->index].arguments[i]];
        reading argument = evaluator_here(ev, field->operands[i]);
        if (found->field == EXPR_NONE && !argument.is_open && !inspect_is_within(range, argument.value) &&
            !inspect_is_within(range, argument.value - argument.noise) &&
            !inspect_is_within(range, argument.value + argument.noise))
            *found = (excursion){e, range, argument.value};
    }
    return reading_open();
}

static bool has_shifted_argument(const checker *c, const statement_facts *facts) {
    for (int i = 0; i < facts->field_count; i++) {
        const expr_node *field = expr_get(c->target->pool, facts->fields[i]);
        for (int k = 0; k < field->operand_count; k++)
            if (expr_get(c->target->pool, field->operands[k])->operand_count > 0)
                return true;
    }
    return false;
}

/* A small shift leaves the domain only near an end, where few samples fall. */
static void search_ends(checker *c, const statement *checked, const statement_facts *facts,
                        const excursion *found) {
    for (int i = 0; i < 2 * c->target->variable_count; i++) {
        const variable *range = &c->target->variables[i / 2];
        if (!checked->set.is_free[i / 2] ||
            (checked->set.boundary != SET_INTERIOR && range->role == VARIABLE_SPACE))
            continue;
        double inset = INSET * (range->upper - range->lower);
        for (int k = 0; k < SAMPLES_MOVED && k < facts->sampled.count; k++) {
            checker_take_sample(c, facts->sampled, k)[i / 2] =
                i % 2 ? range->upper - inset : range->lower + inset;
            if (checker_is_in_set(c, &checked->set))
                evaluator_at(&c->ev, facts->residual, c->point);
            if (found->field != EXPR_NONE)
                return;
        }
    }
}

static pinn_status check_statement(checker *c, const statement *checked, const statement_facts *facts,
                                   error *err) {
    excursion found = {.field = EXPR_NONE};
    c->ev.context = &found;
    for (int i = 0; i < facts->sampled.count && found.field == EXPR_NONE; i++) {
        c->ev.met_non_finite = false;
        evaluator_at(&c->ev, facts->residual, checker_take_sample(c, facts->sampled, i));
        if (c->ev.met_non_finite)
            break;
    }
    bool is_finite = !c->ev.met_non_finite;
    if (is_finite && found.field == EXPR_NONE && has_shifted_argument(c, facts))
        search_ends(c, checked, facts, &found);
    c->ev.context = NULL;
    if (!is_finite)
        return problem_error(
            c->target, checked->place, err,
            "`%s` is not finite%s; look for a division by zero, or a root or logarithm of a number "
            "that is not positive",
            checked->name, checker_describe_point(c, &checked->set, c->point));
    if (found.field == EXPR_NONE)
        return PINN_OK;
    return problem_error(
        c->target, checked->place, err,
        "`%s` reaches %s = %.6g%s, which is outside the domain; widen [%g, %g] and state the values "
        "there, or keep it inside with `where` or if(...)",
        checker_describe_expression(c, found.field), found.range->name, found.coordinate,
        checker_describe_point(c, &checked->set, c->point), found.range->lower, found.range->upper);
}

pinn_status check_values(checker *c, error *err) {
    c->ev.read_field = watch_arguments;
    for (int i = 0; i < c->target->scope->checked_count; i++)
        TRY(check_statement(c, &c->target->statements[i], &c->facts[i], err));
    return PINN_OK;
}
