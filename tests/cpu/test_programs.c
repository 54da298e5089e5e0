/* Every operation of the vector interpreter against the scalar one, at ordinary and special values. */
#include <float.h>

#include "cpu/devices.h"
#include "cpu/terms.h"
#include "support/check.h"

static const double VALUES[] = {0,    -0.0,  1,      -1,     0.5,  -0.5,     2,          -3,
                                2.5,  -1.5,  0.3,    -0.77,  5.25, 26.5,     -40,        700,
                                -700, 709.9, -710.2, 800,    1e-9, -1e-200,  1e15 + 0.5, 0x1p52 + 1,
                                1e22, 1e300, -1e300, 5e-324, NAN,  INFINITY, -INFINITY};
enum { VALUE_COUNT = sizeof VALUES / sizeof VALUES[0], ROWS = VALUE_COUNT * VALUE_COUNT };

static void check_value(operation op, const double *operands, double got) {
    double want = operation_apply(op, operands[0], operands[1], operands[2]);
    bool is_near = isfinite(want) && fabs(got - want) <= 4 * DBL_EPSILON * fabs(want) + DBL_MIN;
    if (!is_near && got != want && !(isnan(got) && isnan(want)))
        fail_msg("%s gives %.17g at %g, %g, and not %.17g", operation_source(op), got, operands[0],
                 operands[1], want);
}

static void operations_match_the_scalar_ones(void **state) {
    (void)state;
    static double table[ROWS][3], rows[ROWS];
    for (int i = 0; i < ROWS; i++) {
        table[i][0] = VALUES[i % VALUE_COUNT];
        table[i][1] = VALUES[i / VALUE_COUNT];
        table[i][2] = VALUES[i % 29];
    }
    for (int set = 0; set < usable_set_count(); set++) {
        backend *device = open_cpu(set, 1);
        for (operation op = OP_NEGATE; op <= OP_IF; op++) {
            test_term built;
            build_operation(op, (term_table){ROWS, 3, table[0]}, &built);
            job work = {.term = device->run->plan(device, &built.term), .count = ROWS};
            device->run->evaluate(device, 1, &work, (model_point){0}, rows);
            for (int i = 0; i < ROWS; i++)
                check_value(op, table[i], rows[i]);
            device->run->forget(device, work.term);
            arena_free(&built.memory);
        }
        close_cpu(device);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(operations_match_the_scalar_ones)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
