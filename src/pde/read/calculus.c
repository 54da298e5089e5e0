/* Derivatives, and the operators that are made of them. */
#include <math.h>

#include "pde/read/translate.h"

enum { MOST_JUMPS_KEPT = 64 };

void calculus_note_jumps(reader *r, jump_list jumps) {
    jump_list *noted = &r->around.jumps;
    for (int i = 0; i < jumps.count && noted->count < MOST_JUMPS_KEPT; i++) {
        possible_jump jump = jumps.items[i];
        bool is_new = true;
        for (int k = 0; k < noted->count; k++)
            is_new &= noted->items[k].operand != jump.operand || noted->items[k].variable != jump.variable;
        if (is_new)
            ARRAY_APPEND(&r->target->memory, noted->items, noted->count, &jump);
    }
}

value calculus_differentiate(reader *r, value v, int variable_index, const syntax *at) {
    expr *items = value_allocate(r, v.count);
    for (int i = 0; items && i < v.count && reader_ok(r); i++) {
        usage before = value_usage(r, (value){1, &v.items[i]}, at->origin);
        if (before.has_choice && variable_index < r->target->variable_count &&
            before.variables[variable_index])
            calculus_note_jumps(r, (jump_list){1, &(possible_jump){v.items[i], variable_index}});
        items[i] = expr_differentiate(r->pool, v.items[i], variable_index);
        if (before.order == CHANNEL_MAX_ORDER &&
            value_usage(r, (value){1, &items[i]}, at->origin).order > CHANNEL_MAX_ORDER)
            syntax_fail(r, at,
                        "the order of this derivative is above the limit of %d; make a lower one an unknown",
                        CHANNEL_MAX_ORDER);
    }
    return value_vector(v.count, items);
}

static bool names_variable(const reader *r, const syntax *part) {
    if (!syntax_is_name(part))
        return false;
    const symbol *named = reference_find(r, part->name);
    return !named || named->kind != SYMBOL_PARAMETER;
}

static int translate_order(reader *r, const syntax *written) {
    double order = 0;
    if (!expr_is_constant(r->pool, translate_scalar(r, written), &order) || order != floor(order) ||
        order < 0)
        syntax_fail(r, written, "`%s` is neither a variable nor a whole number; write d(u, x) or d(u, x, 2)",
                    syntax_text(r, written));
    else if (order > CHANNEL_MAX_ORDER)
        syntax_fail(r, written,
                    "the order of this derivative is above the limit of %d; make a lower one an unknown",
                    CHANNEL_MAX_ORDER);
    return reader_ok(r) ? (int)order : 0;
}

value calculus_d(reader *r, const syntax *call) {
    value v = translate(r, call->parts[0]);
    for (int i = 1; i < call->count && reader_ok(r); i++) {
        int index = reference_variable(r, call->parts[i]);
        bool has_order = i + 1 < call->count && !names_variable(r, call->parts[i + 1]);
        for (int order = has_order ? translate_order(r, call->parts[++i]) : 1; order > 0; order--)
            v = calculus_differentiate(r, v, index, call);
    }
    return v;
}

static value translate_operand(reader *r, const syntax *call) {
    if (r->target->space_count == 0)
        syntax_fail(r, call,
                    "%s(...) works over space, and this problem has no space variable; write d(u, t), "
                    "or say `time: none`",
                    call->name);
    return translate(r, call->parts[0]);
}

static value along(reader *r, value v, int axis, const syntax *call) {
    return calculus_differentiate(r, v, r->target->space[axis], call);
}

value calculus_grad(reader *r, const syntax *call) {
    value v = translate_operand(r, call);
    if (v.count != 1)
        syntax_fail(r, call,
                    "the gradient of a vector is not supported; write one statement for each component");
    expr *items = value_allocate(r, r->target->space_count);
    for (int axis = 0; items && axis < r->target->space_count; axis++)
        items[axis] = along(r, v, axis, call).items[0];
    return value_vector(r->target->space_count, items);
}

value calculus_div(reader *r, const syntax *call) {
    value v = translate_operand(r, call);
    if (v.count != r->target->space_count)
        syntax_fail(r, call,
                    "div needs a vector of %d components, but has %d; give one for each space variable",
                    r->target->space_count, v.count);
    expr total = EXPR_ZERO;
    for (int axis = 0; axis < v.count && reader_ok(r); axis++)
        total = expr_add(r->pool, total, along(r, (value){1, &v.items[axis]}, axis, call).items[0]);
    return value_scalar(r, total);
}

/* The sum over space of the second derivative, or else of the first times the normal. */
static value sum_over_space(reader *r, const syntax *call, bool is_second) {
    value v = translate_operand(r, call);
    value total = v;
    for (int axis = 0; axis < r->target->space_count && reader_ok(r); axis++) {
        value part = along(r, v, axis, call);
        if (is_second) {
            part = along(r, part, axis, call);
        } else {
            expr normal = expr_variable(r->pool, r->target->variable_count + r->target->space[axis]);
            part = value_combine(r, TOKEN_TIMES, value_scalar(r, normal), part, call);
        }
        total = axis == 0 ? part : value_combine(r, TOKEN_PLUS, total, part, call);
    }
    return total;
}

value calculus_laplacian(reader *r, const syntax *call) {
    return sum_over_space(r, call, true);
}

value calculus_dn(reader *r, const syntax *call) {
    return sum_over_space(r, call, false);
}
