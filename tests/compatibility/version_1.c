/* A program and model files of the first release. Neither is ever changed: every later version must compile
 * this, and get these values from them. What the models hold for resuming is not part of that promise. */
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include <pinn/pinn.h>

_Static_assert(PINN_OK == 0 && PINN_MACHINE_ERROR == 1 && PINN_INPUT_ERROR == 2 && PINN_NOT_CONVERGED == 3 &&
                   PINN_NO_REFERENCE == 4 && PINN_INTERRUPTED == 130 && PINN_TEXT == 0 && PINN_JSON == 1,
               "programs that are already compiled hold these values");

#define assert_done(call) assert_string_equal((call) == PINN_OK ? "" : pinn_message(context), "")

static const char decay[] = "name: decay\ndomain: {t: [0, 1]}\nunknowns: y\nparameters: {k: 1}\n"
                            "equations:\n  - y' = -k*y\nconditions:\n  - y(0) = 1\nnetwork: {hidden: [8]}\n";

static pinn_context *context;

static int open_context(void **state) {
    (void)state;
    context = pinn_context_create();
    return pinn_set_option(context, "device", "cpu") || pinn_set_option(context, "threads", "1") ||
           pinn_set_option(context, "time_limit", "0") || pinn_set_option(context, "unicode", "0") ||
           pinn_set_option(context, "color", "0");
}

static int close_context(void **state) {
    (void)state;
    pinn_context_free(context);
    return 0;
}

static void check_value(pinn_model *model, const char *expression, double t, double wanted,
                        double tolerance) {
    double value = NAN;
    assert_done(pinn_model_evaluate(context, model, expression, 1, &t, &value));
    if (!(fabs(value - wanted) <= tolerance))
        fail_msg("%s at %g is %.17g, not %.17g", expression, t, value, wanted);
}

/* `keys` ends in NULL. */
static void check_keys(const char *json, const char *const *keys) {
    for (; *keys; keys++)
        if (!strstr(json, *keys))
            fail_msg("%s is not in %s", *keys, json);
}

static pinn_model *load(const char *path) {
    pinn_model *model = NULL;
    assert_done(pinn_model_load(context, path, &model));
    assert_null(pinn_warning(context, 0));
    assert_int_equal(pinn_model_verdict(model), PINN_OK);
    return model;
}

/* A periodic input with Fourier features, an ansatz and a learned parameter. Only the polish has these
 * digits. */
static void a_polished_model_loads(void **state) {
    (void)state;
    pinn_model *model = load(MODELS "/polished.safetensors");
    check_value(model, "k", 0, 2, 1e-10);
    for (int i = 0; i < 20; i++) {
        check_value(model, "y", 0.3 * i, exp(sin(0.3 * i)), 1e-10);
        check_value(model, "y'", 0.3 * i, cos(0.3 * i) * exp(sin(0.3 * i)), 1e-9);
    }
    pinn_model_free(model);
}

static void a_model_with_time_windows_loads(void **state) {
    (void)state;
    pinn_model *model = load(MODELS "/windows.safetensors");
    for (int t = 0; t <= 40; t++)
        check_value(model, "y", t, sin(t), 1e-7);
    pinn_model_free(model);
}

static int stop_at_once(void *user, const pinn_progress *progress) {
    *(int *)user = pinn_progress_step(progress) < 1000 && pinn_progress_fraction(progress) <= 1 &&
                   pinn_progress_loss(progress) >= 0 && pinn_progress_seconds(progress) >= 0 &&
                   *pinn_progress_activity(progress) && strcmp(pinn_progress_device(progress), "cpu") == 0;
    return 1;
}

static void a_problem_is_solved_in_three_ways(void **state) {
    (void)state;
    pinn_problem *first = NULL, *second = NULL;
    pinn_model *stopped = NULL, *resumed = NULL, *nearby = NULL;
    const char *text = NULL;
    int has_progress = 0;
    assert_done(pinn_problem_parse(context, decay, NULL, NULL, &first));
    assert_done(pinn_problem_parse(context, decay, "decay.yaml",
                                   (const char *const[]){"k=1.1", "seed=2", "tolerance=1e-7", NULL},
                                   &second));
    assert_done(pinn_set_progress(context, stop_at_once, &has_progress));
    assert_int_equal(pinn_solve(context, first, NULL, &stopped), PINN_INTERRUPTED);
    assert_true(has_progress);
    assert_done(pinn_set_progress(context, NULL, NULL));
    assert_done(pinn_solve_resume(context, first, stopped, NULL, &resumed));
    assert_done(pinn_solve_from(context, second, resumed, NULL, &nearby));
    check_value(nearby, "y", 1, exp(-1.1), 1e-6);
    assert_done(pinn_model_summary(context, nearby, PINN_JSON, &text));
    check_keys(text,
               (const char *const[]){"\"status\": \"converged\"", "\"device\"", "\"ranks\"", "\"steps\"",
                                     "\"seconds\"", "\"residual\"", "\"statements\"", "\"parameters\"",
                                     "\"standard_errors\"", "\"error\"", "\"warnings\"", NULL});
    assert_done(pinn_verify(context, nearby, 0, PINN_JSON, &text));
    check_keys(text, (const char *const[]){"\"solver\"", "\"difference\"", "\"reference_error\"", NULL});
    pinn_model_free(nearby);
    pinn_model_free(resumed);
    pinn_model_free(stopped);
    pinn_problem_free(second);
    pinn_problem_free(first);
}

static void a_problem_is_examined(void **state) {
    (void)state;
    pinn_problem *problem = NULL;
    pinn_table *points = NULL, *point = NULL, *values = NULL;
    const char *text = NULL;
    assert_int_equal(pinn_problem_load(context, MODELS "/absent.yaml", NULL, &problem), PINN_INPUT_ERROR);
    assert_done(pinn_problem_parse(context, decay, NULL, NULL, &problem));
    assert_string_equal(pinn_problem_name(problem), "decay");
    assert_string_equal(pinn_problem_variable(problem, pinn_problem_variable_count(problem) - 1), "t");
    assert_string_equal(pinn_problem_unknown(problem, pinn_problem_unknown_count(problem) - 1), "y");
    assert_done(pinn_problem_describe(context, problem, PINN_JSON, &text));
    check_keys(text, (const char *const[]){"\"variables\"", "\"unknowns\"", "\"statements\"", NULL});
    assert_done(pinn_problem_points(context, problem, &points));
    assert_string_equal(pinn_table_name(points, pinn_table_columns(points) - 1), "statement");
    assert_done(pinn_table_parse_point(context, problem, "t = k/2", &point));
    assert_done(pinn_reference(context, problem, point, 0, &values, PINN_TEXT, NULL));
    assert_true(fabs(pinn_table_values(values)[1] - exp(-0.5)) < 1e-8);
    assert_done(pinn_set_option(context, "time_limit", "0.01"));
    assert_done(pinn_bench(context, problem, PINN_JSON, &text));
    check_keys(text, (const char *const[]){"\"ms_per_step\"", "\"gflops\"", "\"precision\"", NULL});
    assert_done(pinn_devices(context, PINN_JSON, &text));
    check_keys(text, (const char *const[]){"\"devices\"", "\"available\"", NULL});
    assert_int_equal(pinn_set_mpi(NULL, NULL), PINN_INPUT_ERROR);
    assert_int_equal(pinn_rank(context), 0);
    assert_non_null(strchr(pinn_version(), '.'));
    pinn_table_free(values);
    pinn_table_free(point);
    pinn_table_free(points);
    pinn_problem_free(problem);
}

static void a_model_is_tabulated_and_written(void **state) {
    (void)state;
    pinn_model *model = load(MODELS "/polished.safetensors");
    pinn_table *points = NULL, *values = NULL, *loaded = NULL;
    const char *text = NULL;
    assert_string_equal(pinn_problem_name(pinn_model_problem(model)), "polished");
    assert_done(
        pinn_table_create(context, 2, 1, (const char *const[]){"t"}, (const double[]){1, 2}, &points));
    assert_done(pinn_model_tabulate(context, model, (const char *const[]){"2*t", NULL}, points, 0, &values));
    assert_done(pinn_table_save(context, values, PINN_TEXT, "values.csv"));
    assert_done(pinn_table_load(context, "values.csv", &loaded));
    assert_int_equal(pinn_table_rows(loaded), 2);
    assert_done(pinn_table_format(context, loaded, PINN_TEXT, &text));
    assert_string_equal(text, "t,2*t\n1,2\n2,4\n");
    assert_done(pinn_model_plot(context, model, 60, 8, &text));
    assert_done(pinn_model_report(context, model, "report.html"));
    assert_done(pinn_model_export(context, model, "vtk", 5, "field.vtk"));
    assert_done(pinn_model_export(context, model, NULL, 0, "polished.h"));
    assert_done(pinn_model_save(context, model, "copy.safetensors"));
    pinn_model_free(load("copy.safetensors"));
    pinn_table_free(loaded);
    pinn_table_free(values);
    pinn_table_free(points);
    pinn_model_free(model);
}

#define context_test(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)

int main(void) {
    const struct CMUnitTest tests[] = {
        context_test(a_polished_model_loads), context_test(a_model_with_time_windows_loads),
        context_test(a_problem_is_solved_in_three_ways), context_test(a_problem_is_examined),
        context_test(a_model_is_tabulated_and_written)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
