/* Arithmetic on scalars and vectors. */
#include "pde/read/translate.h"

static const expr zero = EXPR_ZERO;

expr *value_allocate(reader *r, int count) {
    r->work += (size_t)count;
    return READER_NEW(r, &r->scratch, expr, count);
}

value value_vector(int count, const expr *items) {
    return items && count > 0 ? (value){count, items} : (value){1, &zero};
}

value value_scalar(reader *r, expr e) {
    return value_vector(1, arena_copy(&r->scratch, &e, 1, sizeof e));
}

usage value_usage(reader *r, value v, const node *at) {
    usage found = inspect_usage(r->target, v.count, v.items);
    reader_spend(r, at, found.size);
    return found;
}

value value_substitute(reader *r, value v, int count, const expr *from, const expr *to) {
    if (count == 0)
        return v;
    expr *items = value_allocate(r, v.count);
    for (int i = 0; items && i < v.count; i++)
        items[i] = expr_substitute(r->pool, v.items[i], count, from, to);
    return value_vector(v.count, items);
}

expr value_expect_scalar(reader *r, value v, const syntax *at) {
    if (v.count != 1)
        syntax_fail(r, at, "`%s` is a vector of %d where one number is needed; use dot, sum or a component",
                    syntax_text(r, at), v.count);
    return v.items[0];
}

static expr apply_joint(expr_pool *pool, token_kind joint, expr a, expr b) {
    static const operation operations[] = {[TOKEN_PLUS] = OP_ADD,
                                           [TOKEN_MINUS] = OP_SUBTRACT,
                                           [TOKEN_TIMES] = OP_MULTIPLY,
                                           [TOKEN_DIVIDE] = OP_DIVIDE,
                                           [TOKEN_POWER] = OP_POWER,
                                           [TOKEN_AND] = OP_AND,
                                           [TOKEN_OR] = OP_OR,
                                           [TOKEN_LESS] = OP_LESS,
                                           [TOKEN_GREATER] = OP_LESS,
                                           [TOKEN_LESS_EQUAL] = OP_LESS_EQUAL,
                                           [TOKEN_GREATER_EQUAL] = OP_LESS_EQUAL};
    bool is_reversed = joint == TOKEN_GREATER || joint == TOKEN_GREATER_EQUAL;
    return expr_binary(pool, operations[joint], is_reversed ? b : a, is_reversed ? a : b);
}

static const char *complaint(token_kind joint, value a, value b) {
    switch (joint) {
    case TOKEN_AMPERSAND:
        return "& joins shapes only; write `and` between conditions";
    case TOKEN_PLUS:
    case TOKEN_MINUS:
        return a.count == b.count ? NULL
                                  : "the terms are not vectors of one length; give each the same components";
    case TOKEN_TIMES:
        return a.count == 1 || b.count == 1 ? NULL : "two vectors cannot be multiplied; write dot(v, w)";
    case TOKEN_DIVIDE:
        return b.count == 1 ? NULL : "the divisor is a vector; divide by one number";
    default:
        return a.count == 1 && b.count == 1
                   ? NULL
                   : "a vector stands where one number is needed; write dot(v, v), or put it inside sum(...)";
    }
}

value value_combine(reader *r, token_kind joint, value a, value b, const syntax *at) {
    const char *problem_found = complaint(joint, a, b);
    if (problem_found)
        syntax_fail(r, at, "%s", problem_found);
    int count = a.count > b.count ? a.count : b.count;
    expr *items = value_allocate(r, count);
    for (int i = 0; items && i < count; i++)
        items[i] = apply_joint(r->pool, joint, a.items[i % a.count], b.items[i % b.count]);
    return value_vector(count, items);
}
