/* Every problem in smooth/, or with an argument in hard/, is within the error that the reference claims of
 * its closed form, and that claim is small. */
#include <glob.h>
#include <string.h>

#include "support.h"
#include "support/check.h"

static double limit;

static void matches_its_closed_form(void **state) {
    problem *source = read_path(*state);
    double *points = sample_points(source);
    double *values = memory_allocate((size_t)SAMPLE_COUNT * source->unknown_count, sizeof *values);
    reference_report report;
    error err;
    assert_ok(reference_solve(source, SAMPLE_COUNT, points, values, &report, &err), &err);
    double measured = error_against_exact(source, SAMPLE_COUNT, points, values);
    print_message("error %.1e, claimed %.1e; %s\n", measured, report.error, report.solver);
    assert_below(report.error, limit);
    assert_below(measured, report.error);
    memory_free(values);
    memory_free(points);
    problem_free(source);
}

int main(int argc, char **argv) {
    (void)argv;
    const char *pattern = argc > 1 ? PINN_SOURCE_DIR "/tests/reference/hard/*.yaml"
                                   : PINN_SOURCE_DIR "/tests/reference/smooth/*.yaml";
    limit = argc > 1 ? 1e-6 : 1e-8;
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return 1;
    struct CMUnitTest *tests = memory_allocate(found.gl_pathc, sizeof *tests);
    for (size_t i = 0; i < found.gl_pathc; i++)
        tests[i] = (struct CMUnitTest){.name = strrchr(found.gl_pathv[i], '/') + 1,
                                       .test_func = matches_its_closed_form,
                                       .initial_state = found.gl_pathv[i]};
    int failures = _cmocka_run_group_tests("closed forms", tests, found.gl_pathc, NULL, NULL);
    memory_free(tests);
    globfree(&found);
    return failures;
}
