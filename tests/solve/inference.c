/* Learned parameters from noisy measurements, against linear regression. */
#include "sampling/random.h"
#include "solving.h"

#define LINE(parameters, slope)                                                                              \
    "domain: {x: [0, 2]}\nunknowns: u\nparameters: {" parameters "}\nequations: [u' = " slope "]\n"          \
    "conditions:\n  - u(0) = 0\ndata: [{file: data.csv}]\n"

static const double NOISE = 0.02;

/* Regression through the origin. */
typedef struct regression {
    text csv;
    double slope, standard_error;
} regression;

static regression measure(int count, double curvature, double noise) {
    regression made = {0};
    double xx = 0, xy = 0, yy = 0;
    text_printf(&made.csv, "x,u\n");
    for (int i = 1; i <= count; i++) {
        double x = 2.0 * i / count, y = 3 * x + curvature * x * x + noise * random_normal(5, 0, (uint64_t)i);
        text_printf(&made.csv, "%.17g,%.17g\n", x, y);
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    made.slope = xy / xx;
    made.standard_error = sqrt((yy - xy * xy / xx) / (count - 1) / xx);
    return made;
}

static void check_regression(int count) {
    regression truth = measure(count, 0, NOISE);
    solved run = solve_with_data(LINE("a: {guess: 0.01}", "a"), text_string(&truth.csv));
    assert_int_equal(run.result.verdict, PINN_OK);
    assert_int_equal(run.result.warning_count, 0);
    assert_near(run.result.learned[0], truth.slope, 0.02 * truth.standard_error);
    assert_near(run.result.learned_error[0] / truth.standard_error, 1, 0.02);
    solved_free(&run);
    text_free(&truth.csv);
}

static void the_value_and_its_standard_error_are_those_of_least_squares(void **state) {
    (void)state;
    check_regression(40);
}

static void every_row_of_a_long_table_counts(void **state) {
    (void)state;
    check_regression(5000);
}

static void noise_does_not_spoil_the_verdict_of_adam_or_lbfgs(void **state) {
    (void)state;
    const char *const stages[] = {"training=[{optimizer: adam, steps: 8000, learning_rate: 0.02}]",
                                  "training=[{optimizer: lbfgs, steps: 600}]"};
    regression truth = measure(40, 0, 10 * NOISE);
    for (size_t i = 0; i < sizeof stages / sizeof *stages; i++) {
        solved run;
        error err;
        assert_ok(try_solve(LINE("a: {guess: 2}", "a") "network: {hidden: [12, 12]}", text_string(&truth.csv),
                            (solve_options){0}, stages[i], &run, &err),
                  &err);
        assert_int_equal(run.result.verdict, PINN_OK);
        assert_near(run.result.learned[0], truth.slope, 0.5 * truth.standard_error);
        solved_free(&run);
    }
    text_free(&truth.csv);
}

static void check_warning(const char *yaml, double curvature, const char *words) {
    regression truth = measure(40, curvature, NOISE);
    solved run = solve_with_data(yaml, text_string(&truth.csv));
    assert_true(solved_warns(&run, words));
    solved_free(&run);
    text_free(&truth.csv);
}

static void parameters_that_only_appear_together_draw_a_warning(void **state) {
    (void)state;
    check_warning(LINE("a: {guess: 1}, b: {guess: 2}", "a*b"), 0, "cannot separate `a` from `b`");
}

static void a_wrong_model_draws_a_warning(void **state) {
    (void)state;
    check_warning(LINE("a: {guess: 1}", "a"), 0.4, "varies smoothly");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_value_and_its_standard_error_are_those_of_least_squares),
        cmocka_unit_test(noise_does_not_spoil_the_verdict_of_adam_or_lbfgs),
        cmocka_unit_test(every_row_of_a_long_table_counts),
        cmocka_unit_test(parameters_that_only_appear_together_draw_a_warning),
        cmocka_unit_test(a_wrong_model_draws_a_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
