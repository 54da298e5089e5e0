#include "reading.h"

/* `layout` has a * for a free variable, a digit for a pinned one and a dash for neither. */
static void assert_set(const statement *checked, int boundary, const char *layout) {
    assert_int_equal(checked->set.boundary, boundary);
    for (int i = 0; layout[i]; i++) {
        assert_int_equal(checked->set.is_free[i], layout[i] == '*');
        if (layout[i] == '*' || layout[i] == '-')
            assert_true(isnan(checked->set.pinned[i]));
        else
            assert_near(checked->set.pinned[i], layout[i] - '0', 0);
    }
}

static void statements_hold_over_their_free_variables(void **state) {
    (void)state;
    problem *source =
        read_yaml(ROD "  - u_t = u_xx\n"
                      "conditions:\n"
                      "  - u_t(x, 0) = 0\n"
                      "  - u(0, t) = u(1, t)\n"
                      "  - dn(u) = t at x = 0\n"
                      "  - u = 0 on boundary where t < 1\n"
                      "  - u(0.1*3/0.3, 2) = 0\n"
                      "  - integral(u, x) = 1\n"
                      "  - u = 0 on boundary at t = 2\n"
                      "  - dn(u) = 0 on boundary at x = 1\n"
                      "  - {name: inlet, equation: u = 1 at x = t/2, weight: 10, points: 2e2}\n");
    const statement *all = source->statements;
    assert_int_equal(source->statement_count, 10);
    assert_int_equal(all[0].kind, STATEMENT_EQUATION);
    assert_int_equal(all[1].kind, STATEMENT_CONDITION);
    assert_set(&all[0], SET_INTERIOR, "**");
    assert_set(&all[1], SET_INTERIOR, "*0");
    assert_set(&all[2], SET_INTERIOR, "-*");
    assert_set(&all[3], SET_INTERIOR, "0*");
    assert_printed(source, all[3].left, "-u_x(0, t)");
    assert_set(&all[4], SET_WHOLE_BOUNDARY, "**");
    assert_printed(source, all[4].set.where, "t < 1");
    assert_set(&all[5], SET_INTERIOR, "12");
    assert_set(&all[6], SET_INTERIOR, "-*");
    assert_set(&all[7], SET_WHOLE_BOUNDARY, "*2");
    assert_printed(source, all[8].left, "u_x(1, t)");
    assert_set(&all[9], SET_INTERIOR, "-*");
    assert_string_equal(all[1].name, "u_t(x, 0) = 0");
    assert_string_equal(all[9].name, "inlet");
    assert_near(all[9].weight, 10, 0);
    assert_int_equal(all[9].points, 200);
    assert_int_equal(all[9].place.line, 14);
    problem_free(source);
}

static void a_vector_statement_is_one_for_each_component(void **state) {
    (void)state;
    problem *source =
        read_yaml("domain: {x: [0, 1], y: [0, 1]}\nunknowns: [u, v, p]\ndefine: {U: [u, v]}\n"
                  "equations: [laplacian(U) = grad(p), div(U) = 0]\nconditions: U = 0 on boundary\n");
    assert_int_equal(source->statement_count, 5);
    assert_printed(source, source->statements[1].left, "v_xx + v_yy");
    assert_printed(source, source->statements[1].right, "p_y");
    assert_string_equal(source->statements[4].name, "U = 0 on boundary [2]");
    problem_free(source);
}

static void declarations_keep_their_details(void **state) {
    (void)state;
    problem *source = read_yaml("domain: {x: [0, 2*L], tau: [0, 1], t: [-1, 1]}\n"
                                "time: tau\n"
                                "periodic: t\n"
                                "parameters: {eps: {range: [0.1, 1]}, L: 3, D: {guess: 2, min: 0}, Pe: L/D}\n"
                                "unknowns:\n"
                                "  u: {ansatz: x*net, scale: 1e-4, offset: 2}\n"
                                "  k: {of: [tau, x], guess: D*x}\n"
                                "equations: [u_tau = k*eps*Pe]\n"
                                "exact: {u: x*eps}\n");
    assert_string_equal(source->name, "p");
    assert_int_equal(source->time, 1);
    assert_int_equal(source->space_count, 2);
    assert_near(source->variables[0].upper, 6, 0);
    assert_true(source->variables[2].is_periodic && source->variables[2].role == VARIABLE_SPACE);
    assert_int_equal(source->variables[3].role, VARIABLE_FAMILY);
    assert_true(source->learned_count == 1 && source->learned[0].lower == 0 &&
                isinf(source->learned[0].upper));
    const unknown *u = &source->unknowns[0], *k = &source->unknowns[1];
    assert_int_equal(u->ansatz, parse(source, "x*u"));
    assert_int_equal(u->exact, parse(source, "x*eps"));
    assert_true(u->scale == 1e-4 && u->offset == 2 && isnan(k->scale) && k->ansatz == EXPR_NONE);
    assert_int_equal(k->argument_count, 3);
    assert_memory_equal(k->arguments, ((const int[]){1, 0, 3}), 3 * sizeof(int));
    assert_printed(source, k->guess, "2*x");
    assert_printed(source, parse(source, "k(0, 1)"), "k(0, 1)");
    assert_printed(source, parse(source, "k(0, 1, 0.5)"), "k(0, 1, 0.5)");
    problem_free(source);
}

static void shapes_combine(void **state) {
    (void)state;
    problem *source = read_yaml(SQUARE "  - laplacian(u) = 0\n"
                                       "conditions: [u = 0 on holes, u = 1 on box]\n"
                                       "parameters: {R: 0.1}\n"
                                       "shapes:\n"
                                       "  holes: a + b\n"
                                       "  a: {disk: {center: [0.3, 3*R], radius: R}}\n"
                                       "  b: {box: {min: [0.6, 0.1], max: [0.7, 0.2]}}\n"
                                       "  wedge: {polygon: [[0, 0], [1, 0], [1, 0], [0, 1], [0, 0]]}\n"
                                       "region: box & wedge - holes\n");
    const shape *region = &source->shapes[source->region];
    assert_int_equal(region->kind, SHAPE_DIFFERENCE);
    assert_int_equal(source->statements[1].set.boundary, region->right);
    assert_int_equal(source->statements[2].set.boundary, SHAPE_DOMAIN_BOX);
    const shape *kept = &source->shapes[region->left], *holes = &source->shapes[region->right];
    assert_true(kept->kind == SHAPE_INTERSECTION && holes->kind == SHAPE_UNION);
    assert_int_equal(source->shapes[kept->right].vertex_count, 3);
    assert_near(source->shapes[holes->left].center[1], 0.3, 1e-15);
    assert_near(source->shapes[holes->right].upper[0], 0.7, 0);
    assert_int_equal(source->warning_count, 0);
    problem_free(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statements_hold_over_their_free_variables),
        cmocka_unit_test(a_vector_statement_is_one_for_each_component),
        cmocka_unit_test(declarations_keep_their_details),
        cmocka_unit_test(shapes_combine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
