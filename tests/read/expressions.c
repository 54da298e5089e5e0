#include "pde/check/evaluator.h"
#include "reading.h"

static const char plane[] =
    "domain: {x: [0, 1], th: [0, 2], t: [0, 3]}\n"
    "unknowns: {u: [x, th, t], m: [t], θ: [x]}\n"
    "parameters: {k: 2*half, half: 1.5, E: 4, d: 5, lambda: 6, u_inf: 7, g: [1, -2]}\n"
    "define:\n"
    "  flux: -k*u_x\n"
    "  bump: x^2\n"
    "  wind: [th, -x]\n"
    "equations: [u_t = m + θ]\n";

static const double x = 0.3, th = 0.7, t = 1.1;

static double evaluate(problem *source, expr e) {
    evaluator ev = {.source = source, .node_count = 400};
    reading result = evaluator_at(&ev, e, (const double[]){x, th, t, 0, 0, 0});
    evaluator_free(&ev);
    assert_false(result.is_open);
    return result.value;
}

static void values_match_the_c_library(void **state) {
    (void)state;
    const struct {
        const char *written;
        double want;
    } cases[] = {
        {"1 - 2 - 3 + 12/2/3*4", 4},
        {"2^3^2", 512},
        {"2**-x**2", pow(2, -x * x)},
        {"-x^2", -x * x},
        {"x/(th*t) - (x - (th - t))", x / (th * t) - (x - (th - t))},
        {"(-x)^3 + (x^th)^t", pow(-x, 3) + pow(pow(x, th), t)},
        {"1.5e2 + .5 + 2. + 1E-1", 152.6},
        {"−x\u00a0×\u00a0th·t + x² ÷ π", -x * th * t + x * x / M_PI},
        {"k*E + d*lambda + u_inf", 49},
        {"sin(x) + 2*cos(x) + 3*tan(x)", sin(x) + 2 * cos(x) + 3 * tan(x)},
        {"asin(x) + 2*acos(x) + 3*atan(x) + atan2(x, -t)",
         asin(x) + 2 * acos(x) + 3 * atan(x) + atan2(x, -t)},
        {"sinh(x) + 2*cosh(x) + 3*tanh(x) + sech(t)", sinh(x) + 2 * cosh(x) + 3 * tanh(x) + 1 / cosh(t)},
        {"exp(x) + log(t) + 2*ln(th) + log10(x) + log10(1000)", exp(x) + log(t) + 2 * log(th) + log10(x) + 3},
        {"sqrt(x) + abs(-t) + sign(-x) + floor(t)", sqrt(x) + t},
        {"erf(x) + 2*erfc(t)", erf(x) + 2 * erfc(t)},
        {"min(t, x, th) + 2*max(x, t)", x + 2 * t},
        {"if(x < th and not t <= 1, 1, 2) + if(x > 1 or t >= 2, 10, 20)", 21},
        {"if(0 < x < 0.2, 1, 2) + if(0 ≤ x ≤ th < t, 10, 20)", 12},
        {"d(sin(x*t), x, 2)", -t * t * sin(x * t)},
        {"d(x^2*th^3, x, th, 2)", 12 * x * th},
        {"laplacian(x^3*th^2*t^2)", (6 * x * th * th + 2 * x * x * x) * t * t},
        {"div(x*grad(x*th) + [0, th^2])", th + 2 * th},
        {"dot(wind, g) + sum(2*g - g/2) + prod(g)", th + 2 * x - 1.5 - 2},
        {"bump(t) + bump' + bump_xx + (x^3)'", t * t + 2 * x + 2 + 3 * x * x},
        {"dn(x^2*th) at x = 0, th = 1", 0},
        {"dn(x*th^2) + n_th at th = 2", 4 * x + 1},
        {"dn(exp(x)) at x = 0", -1},
        {"integral(x*th*t, x, th)", t},
        {"integral(exp(t - s), s in [0, t])", exp(t) - 1},
        {"integral(bump, x in [0, x])", x * x * x / 3},
        {"integral(s*q, s in [0, q], q in [0, 2])", 2},
        {"d(integral(s*t, s in [0, t]), t)", 1.5 * t * t},
    };
    problem *source = read_yaml(plane);
    for (size_t i = 0; i < COUNT(cases); i++) {
        expr e = parse(source, cases[i].written);
        double tolerance = strstr(cases[i].written, "integral") ? 1e-8 : 1e-13;
        if (!(fabs(evaluate(source, e) - cases[i].want) <= tolerance))
            fail_msg("%s is %.17g, not %.17g", cases[i].written, evaluate(source, e), cases[i].want);
        text printed = {0};
        problem_print_expression(source, e, &printed);
        assert_near(evaluate(source, parse(source, text_string(&printed))), cases[i].want, tolerance);
        text_free(&printed);
    }
    problem_free(source);
}

static void derivatives_reach_the_unknowns(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"u_txth", "u_xtht"},
        {"d(u, th, 2)", "u_thth"},
        {"m''", "m_tt"},
        {"θ′(1/2)", "θ_x(0.5)"},
        {"u_t(0, th, t/2)", "u_t(0, th, 0.5*t)"},
        {"d(m(t/2), t)", "0.5*m_t(0.5*t)"},
        {"flux(1, th, t)", "-3*u_x(1, th, t)"},
        {"u at x = m, t = 1", "u(m(1), th, 1)"},
        {"flux_t", "-3*u_xt"},
        {"u^3/(x + t)**2", "u^3/(x + t)^2"},
        {"u_x at x = 1, t = 0", "u_x(1, th, 0)"},
    };
    problem *source = read_yaml(plane);
    for (size_t i = 0; i < COUNT(cases); i++)
        assert_printed(source, parse(source, cases[i][0]), cases[i][1]);
    const expr_node *field = expr_get(source->pool, parse(source, "u_txthx"));
    assert_memory_equal(field->orders, ((const uint8_t[]){2, 1, 1}), 3);
    assert_printed(source, parse(source, "u_t(0, th, t)"), "u_t(0, th, t)");
    assert_printed(source, parse(source, "integral(n_x on boundary where x < 1)"),
                   "integral(n_x on boundary where x < 1)");
    assert_printed(source, parse(source, "integral(u on region)"), "integral(u on region)");
    assert_printed(source, parse(source, "integral(m on region)"), "integral(m on region)");
    assert_int_equal(source->set_count, 2);
    problem_free(source);
}

static void a_group_runs_inside_sums(void **state) {
    (void)state;
    problem *source = read_yaml("domain: {x: {range: [0, 1], count: n}, t: [0, 1]}\nparameters: {n: 11}\n"
                                "unknowns: u\nequations: u_t = sum(u_xx)\n");
    assert_int_equal(source->space_count, 11);
    assert_string_equal(source->variables[10].name, "x11");
    assert_int_equal(source->statements[0].right, parse(source, "laplacian(u)"));
    assert_int_equal(parse(source, "sum(x*d(u, x))"), parse(source, "dot(x, grad(u))"));
    assert_int_equal(parse(source, "u(x, 0)"), parse(source, "u at t = 0"));
    assert_int_equal(parse(source, "u_x1x11"), parse(source, "d(u, x11, x1)"));
    assert_int_equal(parse(source, "prod(1 + x) at x = 1"), parse(source, "2048"));
    problem_free(source);
}

static void users_may_take_the_names_of_functions(void **state) {
    (void)state;
    problem *source =
        read_yaml("domain: {x: [0, 1], t: [0, 1]}\nunknowns: [d, n]\ndefine: {div: div(grad(n))}\n"
                  "equations: [d_t = div, n_t = d]\n");
    assert_printed(source, parse(source, "d(0, t)"), "d(0, t)");
    assert_printed(source, parse(source, "d(d, x)"), "d_x");
    assert_printed(source, parse(source, "div(1, t)"), "n_xx(1, t)");
    assert_int_equal(expr_get(source->pool, parse(source, "n_x"))->op, OP_FIELD);
    problem_free(source);
}

static void an_error_leaves_the_problem_usable(void **state) {
    (void)state;
    problem *source = read_yaml(plane);
    expr parsed = EXPR_NONE;
    error err;
    assert_int_equal(problem_parse_expression(source, "θ + flx", &parsed, &err), PINN_INPUT_ERROR);
    assert_string_equal(err.message, "<expression>:1:5: error: unknown name `flx`; did you mean `flux`?\n"
                                     "θ + flx\n"
                                     "    ^");
    static const char *const refused[] = {"", "wind", "dn(u)", "u = 1", "u on boundary", "m_x", "u'", "'x"};
    for (size_t i = 0; i < COUNT(refused); i++)
        assert_int_equal(problem_parse_expression(source, refused[i], &parsed, &err), PINN_INPUT_ERROR);
    assert_int_equal(parse(source, "u"), problem_field(source, 0));
    problem_free(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_match_the_c_library),
        cmocka_unit_test(derivatives_reach_the_unknowns),
        cmocka_unit_test(a_group_runs_inside_sums),
        cmocka_unit_test(users_may_take_the_names_of_functions),
        cmocka_unit_test(an_error_leaves_the_problem_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
