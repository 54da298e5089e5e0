#include "optim/line_search.h"

#include "support/check.h"

/* A valley at 2 whose far side leaves the domain of the logarithm at 3. */
static line_point valley(void *context, double length) {
    (void)context;
    return (line_point){length, -length - log(3 - length), -1 + 1 / (3 - length)};
}

static line_point ramp(void *context, double length) {
    (void)context;
    return (line_point){length, -length, -1};
}

static line_point false_slope(void *context, double length) {
    (void)context;
    return (line_point){length, length, -1};
}

static void meets_the_strong_wolfe_conditions_from_any_first_length(void **state) {
    (void)state;
    line_point start = valley(NULL, 0), found;
    for (int power = -6; power <= 4; power++) {
        assert_true(line_search(valley, NULL, start, pow(10, power), INFINITY, &found));
        assert_true(found.value <= start.value + 1e-4 * found.length * start.slope);
        assert_true(fabs(found.slope) <= 0.9 * fabs(start.slope));
    }
}

static void stops_at_the_longest_step(void **state) {
    (void)state;
    line_point found;
    assert_true(line_search(ramp, NULL, ramp(NULL, 0), 1, 5, &found));
    assert_near(found.length, 5, 0);
}

static void fails_when_nothing_is_lower(void **state) {
    (void)state;
    line_point found;
    assert_false(line_search(false_slope, NULL, false_slope(NULL, 0), 1, INFINITY, &found));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(meets_the_strong_wolfe_conditions_from_any_first_length),
        cmocka_unit_test(stops_at_the_longest_step),
        cmocka_unit_test(fails_when_nothing_is_lower),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
