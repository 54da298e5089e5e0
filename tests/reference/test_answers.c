/* Single values: published ones, and those at awkward points. */
#include "support.h"
#include "support/check.h"

/* Returns the error that it claims. */
static double solve_at(const char *written, size_t count, const double *points, double *values) {
    problem *source = read_text(written);
    reference_report report;
    error err;
    assert_ok(reference_solve(source, count, points, values, &report, &err), &err);
    problem_free(source);
    return report.error;
}

static void robertson_kinetics(void **state) {
    (void)state;
    double values[3];
    solve_at("domain: {t: [0, 4e5]}\nunknowns: [a, b, c]\nequations:\n  - a' = -0.04*a + 1e4*b*c\n"
             "  - b' = 0.04*a - 1e4*b*c - 3e7*b^2\n  - a + b + c = 1\n"
             "conditions:\n  - a(0) = 1\n  - b(0) = 0\n  - c(0) = 0\n",
             1, (double[]){40}, values);
    assert_near(values[0], 0.7158270687, 1e-9);
    assert_near(values[1], 9.185534765e-6, 1e-14);
}

static void blasius_displacement(void **state) {
    (void)state;
    double value = 0;
    solve_at("domain: {x: [0, 15]}\nunknowns: f\nequations:\n  - f''' + f*f''/2 = 0\n"
             "conditions:\n  - f(0) = 0\n  - f'(0) = 0\n  - f'(15) = 1\n",
             1, (double[]){15}, &value);
    assert_near(15 - value, 1.7207876575, 1e-9);
}

static void stokes_flow_with_an_outlet_and_an_unknown_that_is_zero(void **state) {
    (void)state;
    double values[3];
    double claimed =
        solve_at("domain: {x: [0, 2], y: [0, 1]}\nunknowns: [u, v, p]\nequations:\n"
                 "  - p_x = laplacian(u)\n  - p_y = laplacian(v)\n  - u_x + v_y = 0\nconditions:\n"
                 "  - u = y*(1 - y) on boundary where x < 2\n  - v = 0 on boundary\n  - p = 0 at x = 2\n",
                 1, (double[]){0.5, 0.3}, values);
    assert_below(claimed, 1e-9);
    assert_near(values[0], 0.21, 1e-10);
    assert_near(values[1], 0, 1e-10);
    assert_near(values[2], 3, 1e-9);
}

static void points_come_in_any_order_and_wrap_round_a_period(void **state) {
    (void)state;
    const double points[][2] = {{1, 1}, {-20, 0.5}, {2 * M_PI, 0}, {9, 0.5}, {0.3, 0}};
    double values[5];
    solve_at("domain: {x: [0, 2*pi], t: [0, 1]}\nperiodic: [x]\nunknowns: u\nequations:\n  - u_t = u_xx\n"
             "conditions:\n  - u(x, 0) = cos(x)\n",
             5, &points[0][0], values);
    for (int i = 0; i < 5; i++)
        assert_near(values[i], exp(-points[i][1]) * cos(points[i][0]), 1e-11);
}

static void a_point_outside_is_an_input_error(void **state) {
    (void)state;
    problem *source =
        read_text("domain: {t: [0, 1]}\nunknowns: y\nequations:\n  - y' = y\nconditions:\n  - y(0) = 1\n");
    reference_report report;
    error err;
    double value = 0;
    assert_int_equal(reference_solve(source, 1, (double[]){1.5}, &value, &report, &err), PINN_INPUT_ERROR);
    assert_int_equal(reference_solve(source, 1, (double[]){NAN}, &value, &report, &err), PINN_INPUT_ERROR);
    problem_free(source);
}

static void the_closed_form_is_not_read(void **state) {
    (void)state;
    double value = 0;
    solve_at("domain: {x: [0, 1]}\nunknowns: u\nequations:\n  - u'' = 2\nconditions:\n  - u = x on boundary\n"
             "exact: {u: 7}\n",
             1, (double[]){0.5}, &value);
    assert_near(value, 0.25, 1e-13);
}

/* Convergence is slow and erratic as the jump falls between different nodes. */
static void a_jump_in_the_source_lowers_the_claim(void **state) {
    (void)state;
    double value = 0;
    double claimed = solve_at("domain: {x: [0, 1]}\nunknowns: u\nequations:\n  - u'' = if(x < 0.3, 0, 2)\n"
                              "conditions:\n  - u(0) = 0\n  - u(1) = 0.49\n",
                              1, (double[]){0.8}, &value);
    assert_near(value, 0.25, 0.25 * claimed);
}

/* The closed form is 7e-9 at the ends, so the conditions disagree a little. */
static void a_density_cut_off_in_its_tails_lowers_the_claim(void **state) {
    (void)state;
    problem *source = read_path(PINN_SOURCE_DIR "/problems/fokker_planck.yaml");
    double *points = sample_points(source);
    double values[SAMPLE_COUNT];
    reference_report report;
    error err;
    assert_ok(reference_solve(source, SAMPLE_COUNT, points, values, &report, &err), &err);
    assert_below(error_against_exact(source, SAMPLE_COUNT, points, values), report.error);
    assert_below(report.error, 3e-7);
    memory_free(points);
    problem_free(source);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(robertson_kinetics),
        cmocka_unit_test(blasius_displacement),
        cmocka_unit_test(stokes_flow_with_an_outlet_and_an_unknown_that_is_zero),
        cmocka_unit_test(points_come_in_any_order_and_wrap_round_a_period),
        cmocka_unit_test(a_point_outside_is_an_input_error),
        cmocka_unit_test(the_closed_form_is_not_read),
        cmocka_unit_test(a_jump_in_the_source_lowers_the_claim),
        cmocka_unit_test(a_density_cut_off_in_its_tails_lowers_the_claim)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
