/* Simplification, limits, and derivatives at awkward points. */
#include <string.h>

#include "expr/program.h"
#include "support/check.h"

static int open_pool(void **pool) {
    *pool = expr_pool_create();
    return *pool == NULL;
}

static int close_pool(void **pool) {
    expr_pool_free(*pool);
    return 0;
}

static double value_at(expr_pool *pool, expr e, double x, double y) {
    arena memory = {0};
    program code;
    error err;
    assert_ok(program_compile(pool, 1, &e, 0, NULL, &memory, &code, &err), &err);
    double value, *registers = ARENA_NEW(&memory, double, code.register_count);
    program_run(&code, (double[]){x, y}, NULL, NULL, registers, &value);
    arena_free(&memory);
    return value;
}

static expr raised(expr_pool *pool, expr base, double exponent) {
    return expr_binary(pool, OP_POWER, base, expr_constant(pool, exponent));
}

static void test_equal_expressions_are_one_node(void **state) {
    expr_pool *pool = *state;
    expr x = expr_variable(pool, 0), y = expr_variable(pool, 1), product = expr_multiply(pool, x, y);
    assert_int_equal(expr_multiply(pool, y, x), product);
    assert_int_equal(expr_multiply(pool, expr_scale(pool, 2, x), expr_scale(pool, 0.5, y)), product);
    assert_int_equal(expr_subtract(pool, product, product), EXPR_ZERO);
    assert_int_equal(expr_unary(pool, OP_NEGATE, expr_unary(pool, OP_NEGATE, x)), x);
    assert_int_equal(expr_add(pool, x, expr_unary(pool, OP_NEGATE, y)), expr_subtract(pool, x, y));
    assert_int_equal(raised(pool, x, 2), expr_multiply(pool, x, x));
    assert_int_equal(expr_if(pool, EXPR_ONE, x, y), x);
    assert_int_equal(expr_constant(pool, -0.0), EXPR_ZERO);
    assert_int_equal(expr_field(pool, 0, 1, &x, NULL), expr_field(pool, 0, 1, &x, (uint8_t[]){0}));
    assert_near(value_at(pool, expr_divide(pool, x, expr_constant(pool, 49)), 49, 0), 1, 0);
}

static void test_partials_are_finite(void **state) {
    expr_pool *pool = *state;
    expr x = expr_variable(pool, 0), y = expr_variable(pool, 1);
    expr is_positive = expr_binary(pool, OP_LESS, EXPR_ZERO, x), size = expr_unary(pool, OP_ABS, x);
    const expr flat_at_zero[] = {
        expr_if(pool, is_positive, expr_unary(pool, OP_LOG, x), EXPR_ZERO),
        expr_unary(pool, OP_SQRT, expr_if(pool, is_positive, x, EXPR_ZERO)),
        raised(pool, expr_binary(pool, OP_MAX, x, EXPR_ZERO), 0.3),
        expr_unary(pool, OP_SQRT, expr_add(pool, raised(pool, x, 2), raised(pool, y, 2))),
        expr_multiply(pool, x, expr_unary(pool, OP_SQRT, size)),
        raised(pool, size, 1.5),
        raised(pool, x, 20)};
    for (size_t i = 0; i < sizeof flat_at_zero / sizeof *flat_at_zero; i++) {
        expr slope = expr_partial(pool, flat_at_zero[i], x);
        assert_near(value_at(pool, slope, 0, 0), 0, 0);
        assert_true(isfinite(value_at(pool, slope, -1, 0)) &&
                    isfinite(value_at(pool, flat_at_zero[i], -1, 0)));
    }
    assert_near(value_at(pool, expr_partial(pool, expr_binary(pool, OP_POWER, x, y), y), 0, 2), 0, 0);

    expr root = expr_unary(pool, OP_SQRT, expr_shift(pool, 1, raised(pool, x, 2)));
    assert_near(value_at(pool, expr_differentiate(pool, expr_differentiate(pool, root, 0), 0), 0, 0), 1,
                1e-15);
}

static void test_fields_and_integrals(void **state) {
    expr_pool *pool = *state;
    expr x = expr_variable(pool, 0), s = expr_fresh_variable(pool), half = expr_scale(pool, 0.5, x);
    expr field = expr_field(pool, 0, 1, &half, NULL);
    assert_int_equal(expr_differentiate(pool, field, 0),
                     expr_scale(pool, 0.5, expr_field(pool, 0, 1, &half, (uint8_t[]){1})));
    assert_int_equal(expr_partial(pool, expr_multiply(pool, x, field), x), field);
    assert_int_equal(expr_differentiate(pool, expr_unary(pool, OP_HOLD, x), 0), EXPR_ZERO);
    expr integral = expr_integral(pool, expr_field(pool, 0, 1, &s, NULL), s, half, EXPR_ONE);
    assert_int_equal(expr_differentiate(pool, integral, 0), expr_scale(pool, -0.5, field));

    arena memory = {0};
    program code;
    error err;
    assert_int_equal(program_compile(pool, 1, &field, 0, NULL, &memory, &code, &err), PINN_INPUT_ERROR);
    assert_int_equal(program_compile(pool, 1, &x, 1, (int[]){1}, &memory, &code, &err), PINN_INPUT_ERROR);
    arena_free(&memory);
}

/* As a tree it has 2^500 leaves. */
static void test_shared_nodes_are_visited_once(void **state) {
    expr_pool *pool = *state;
    expr x = expr_variable(pool, 0), y = expr_variable(pool, 1), e = x;
    double value = 0.3, slope = 1;
    for (int i = 0; i < 500; i++) {
        e = expr_scale(pool, 0.5, expr_add(pool, e, expr_unary(pool, OP_SIN, e)));
        slope *= (1 + cos(value)) / 2;
        value = (value + sin(value)) / 2;
    }
    expr swapped = expr_substitute(pool, e, 2, (expr[]){x, y}, (expr[]){y, x});
    assert_false(expr_contains(pool, swapped, x));
    assert_near(value_at(pool, swapped, 9, 0.3), value, 1e-14);
    assert_near(value_at(pool, expr_differentiate(pool, e, 0), 0.3, 0), slope, 1e-13);
}

static void test_depth_is_limited(void **state) {
    expr_pool *pool = *state;
    error err;
    expr e = expr_variable(pool, 0);
    for (int i = 0; i < EXPR_MAX_DEPTH; i++)
        e = expr_unary(pool, OP_SIN, e);
    assert_true(value_at(pool, e, 1, 0) > 0);
    assert_int_equal(expr_unary(pool, OP_SIN, e), EXPR_ZERO);
    assert_int_equal(expr_pool_status(pool, &err), PINN_INPUT_ERROR);
    assert_non_null(strstr(err.message, "deep"));
}

static void test_size_is_limited(void **state) {
    error err;
    for (int i = 0; i <= EXPR_MAX_NODES; i++)
        expr_constant(*state, i);
    assert_int_equal(expr_pool_status(*state, &err), PINN_INPUT_ERROR);
    assert_non_null(strstr(err.message, "too large"));
}

#define POOL_TEST(name) cmocka_unit_test_setup_teardown(name, open_pool, close_pool)

int main(void) {
    const struct CMUnitTest tests[] = {POOL_TEST(test_equal_expressions_are_one_node),
                                       POOL_TEST(test_partials_are_finite),
                                       POOL_TEST(test_fields_and_integrals),
                                       POOL_TEST(test_shared_nodes_are_visited_once),
                                       POOL_TEST(test_depth_is_limited),
                                       POOL_TEST(test_size_is_limited)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
