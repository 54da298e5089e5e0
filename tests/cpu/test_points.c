/* The samplers: known points, stratification, and how well they integrate. */
#include "sampling/points.h"
#include "support/check.h"

static const uint64_t STARTS[] = {0, 1ULL << 20, 5ULL << 32, 1ULL << 40, 3ULL << 62};
enum { START_COUNT = sizeof STARTS / sizeof STARTS[0], NET_BITS = 10, NET_POINTS = 1 << NET_BITS };

static double sobol(uint64_t seed, uint64_t index, int axis) {
    sampler source = {.kind = SAMPLER_SOBOL, .dimension = axis + 1, .seed = seed, .attempts = 1};
    double x = sampler_coordinate(&source, index, 0, axis);
    assert_true(x > 0 && x < 1);
    return x;
}

/* SciPy's unscrambled point whose Gray code is 3967, times 4096. It uses 11 direction numbers of each axis.
 */
static void plain_sobol_points_are_those_of_joe_and_kuo(void **state) {
    (void)state;
    static const uint64_t known[SOBOL_AXES] = {4079, 3809, 3163, 1487, 681,  105,  2855, 175,  479,  2839,
                                               2531, 3571, 3121, 707,  3143, 4069, 2313, 1069, 1221, 2661,
                                               2947, 3433, 2775, 2135, 1233, 725,  2877, 1299, 689,  3653,
                                               2859, 3609, 13,   575,  1313, 2829, 2483};
    for (int axis = 0; axis < SOBOL_AXES; axis++)
        assert_int_equal(sobol_digits(axis, 3967), known[axis] << 52);
}

/* Each box of 2^-bits by 2^(bits - NET_BITS) holds exactly one point. */
static void check_boxes(uint64_t seed, uint64_t start, int first_axis, int bits) {
    bool is_taken[NET_POINTS] = {false};
    for (uint64_t i = start; i < start + NET_POINTS; i++) {
        int row = (int)ldexp(sobol(seed, i, first_axis), bits);
        int column = (int)ldexp(sobol(seed, i, first_axis + 1), NET_BITS - bits);
        assert_false(is_taken[column << bits | row]);
        is_taken[column << bits | row] = true;
    }
}

static void aligned_runs_are_nets(void **state) {
    (void)state;
    for (int i = 0; i < START_COUNT; i++)
        for (int bits = 0; bits <= NET_BITS; bits++)
            check_boxes((uint64_t)i, STARTS[i], 0, bits);
    for (int axis = 0; axis < 120; axis++)
        check_boxes(9, STARTS[axis % START_COUNT], axis, NET_BITS);
}

/* The integrand is 1 on average, and random points would be off by about 0.011. */
static void unaligned_ranges_integrate_far_better_than_random_points(void **state) {
    (void)state;
    enum { COUNT = 3001 };
    for (uint64_t seed = 0; seed < 4 * START_COUNT; seed++) {
        uint64_t start = STARTS[seed % START_COUNT] + 777 * seed;
        double sum = 0;
        for (uint64_t i = start; i < start + COUNT; i++) {
            double product = 1;
            for (int axis = 0; axis < 4; axis++)
                product *= 0.5 + sobol(seed, i, axis);
            sum += product;
        }
        assert_near(sum / COUNT, 1, 2e-3);
    }
}

enum { MANY_AXES = 128 };

/* Random points would have correlations of about 0.03, and up to 0.13. */
static void no_two_of_many_axes_go_together(void **state) {
    (void)state;
    static double points[MANY_AXES][NET_POINTS];
    for (int axis = 0; axis < MANY_AXES; axis++)
        for (uint64_t i = 0; i < NET_POINTS; i++)
            points[axis][i] = sobol(4, i, axis) - 0.5;
    double squares = 0;
    for (int a = 0; a < MANY_AXES; a++)
        for (int b = 0; b < a; b++) {
            double correlation = 0;
            for (int i = 0; i < NET_POINTS; i++)
                correlation += 12 * points[a][i] * points[b][i] / NET_POINTS;
            assert_below(correlation, 0.2);
            squares += correlation * correlation;
        }
    assert_below(sqrt(squares / (MANY_AXES * (MANY_AXES - 1) / 2.0)), 1.25 / sqrt(NET_POINTS));
}

/* A check on fresh points means nothing if they lie on top of the training points. In each cell, two
 * independent points are a third of its width apart on average. Two ranges of one seed are nets of the
 * same sequence, and lie apart by a share of the width that the seed picks. */
static void other_ranges_and_seeds_give_fresh_points(void **state) {
    (void)state;
    for (int i = 0; i < START_COUNT; i++) {
        double cells[NET_POINTS], apart = 0;
        for (uint64_t p = 0; p < NET_POINTS; p++) {
            double x = sobol(1, p, 0) * NET_POINTS;
            cells[(int)x] = x;
        }
        for (uint64_t p = 0; p < NET_POINTS; p++) {
            double x = sobol(i == 0 ? 2 : 1, STARTS[i] + p, 0) * NET_POINTS;
            apart += fabs(x - cells[(int)x]) / NET_POINTS;
        }
        if (i == 0)
            assert_near(apart, 1 / 3.0, 0.04);
        else
            assert_true(apart > 0.01);
    }
}

static void grids_run_along_the_last_axis_and_wrap(void **state) {
    (void)state;
    const grid_axis axes[] = {{3, 0, 2}, {1ULL << 33, 0.5, 0x1p33}};
    sampler grid = {SAMPLER_GRID, 2, 0, axes, 1};
    assert_true(sampler_coordinate(&grid, 1, 0, 0) == 0);
    assert_true(sampler_coordinate(&grid, 1, 0, 1) == 1.5 / 0x1p33);
    assert_true(sampler_coordinate(&grid, (2ULL << 33) + 7, 0, 0) == 1);
    assert_true(sampler_coordinate(&grid, (2ULL << 33) + 7, 0, 1) == 7.5 / 0x1p33);
    assert_true(sampler_coordinate(&grid, 4ULL << 33, 0, 0) == 0.5);
}

static void axes_and_attempts_are_independent(void **state) {
    (void)state;
    enum { COUNT = 20000 };
    sampler source = {.kind = SAMPLER_RANDOM, .dimension = 2, .seed = 3, .attempts = 2};
    double corners[16] = {0};
    for (uint64_t i = 0; i < COUNT; i++) {
        int corner = 0;
        for (int k = 0; k < 4; k++)
            corner |= (sampler_coordinate(&source, i, k / 2, k % 2) > 0.5) << k;
        corners[corner]++;
    }
    for (int corner = 0; corner < 16; corner++)
        assert_near(corners[corner], COUNT / 16.0, 4 * sqrt(COUNT / 16.0));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_sobol_points_are_those_of_joe_and_kuo),
        cmocka_unit_test(aligned_runs_are_nets),
        cmocka_unit_test(unaligned_ranges_integrate_far_better_than_random_points),
        cmocka_unit_test(no_two_of_many_axes_go_together),
        cmocka_unit_test(other_ranges_and_seeds_give_fresh_points),
        cmocka_unit_test(grids_run_along_the_last_axis_and_wrap),
        cmocka_unit_test(axes_and_attempts_are_independent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
