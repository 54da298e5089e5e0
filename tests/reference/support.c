#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "expr/program.h"
#include "support/check.h"

problem *read_text(const char *written) {
    problem *source = NULL;
    error err;
    assert_ok(problem_read(&(problem_source){.file = {"case.yaml", written, strlen(written)}}, &source, &err),
              &err);
    return source;
}

problem *read_path(const char *path) {
    char written[8192] = "";
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_in_range(fread(written, 1, sizeof written - 1, file), 1, sizeof written - 2);
    assert_int_equal(fclose(file), 0);
    return read_text(written);
}

double *sample_points(const problem *source) {
    unsigned short seed[3] = {1, 2, 3};
    size_t width = source->variable_count;
    double *points = memory_allocate(SAMPLE_COUNT * width, sizeof *points);
    assert_non_null(points);
    for (size_t i = 0; i < SAMPLE_COUNT * width; i++) {
        const variable *range = &source->variables[i % width];
        points[i] = range->lower + erand48(seed) * (range->upper - range->lower);
    }
    return points;
}

static double worst_difference(const problem *source, size_t count, const double *values,
                               const double *truth) {
    size_t width = source->unknown_count;
    double worst = 0;
    for (size_t k = 0; k < width; k++) {
        double gap = 0;
        double size = 0;
        for (size_t i = k; i < count * width; i += width) {
            gap = hypot(gap, values[i] - truth[i]);
            size = hypot(size, truth[i]);
        }
        assert_true(isfinite(gap / size));
        worst = fmax(worst, gap / size);
    }
    return worst;
}

double error_against_exact(problem *source, size_t count, const double *points, const double *values) {
    arena scratch = {0};
    size_t width = source->unknown_count;
    expr *forms = ARENA_NEW(&scratch, expr, width);
    double *truth = ARENA_NEW(&scratch, double, count *width);
    assert_false(scratch.failed);
    for (size_t k = 0; k < width; k++)
        forms[k] = source->unknowns[k].exact;
    program code;
    error err;
    assert_ok(program_compile(source->pool, source->unknown_count, forms, 0, NULL, &scratch, &code, &err),
              &err);
    double *registers = ARENA_NEW(&scratch, double, code.register_count);
    for (size_t i = 0; i < count; i++)
        program_run(&code, points + i * source->variable_count, NULL, NULL, registers, truth + i * width);
    double worst = worst_difference(source, count, values, truth);
    arena_free(&scratch);
    return worst;
}
