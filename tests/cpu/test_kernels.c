/* Every instruction set and precision against the scalar version, and that against finite differences. */
#include <string.h>

#include "cpu/devices.h"
#include "cpu/scalar.h"
#include "cpu/terms.h"
#include "sampling/random.h"
#include "support/check.h"

enum { JOB_COUNT = 4, SPARE_ROWS = 3, LISTED = 37 };

static const double WEIGHTS[] = {0.5, -2, 1.25};

/* Jobs over one term, and what the scalar version makes of them. */
typedef struct trial {
    test_term built;
    job jobs[JOB_COUNT];
    model_point at;
    size_t row_count;
    double *direction, *rows, *slopes;
} trial;

static void compute_truth(trial *t) {
    size_t outputs = (size_t)t->built.term.body.output_count, row = 0;
    for (const job *work = t->jobs; work < t->jobs + JOB_COUNT; row += outputs * work++->count)
        for (size_t p = 0; p < work->count; p++) {
            double values[SCALAR_MAX_OUTPUTS], slopes[SCALAR_MAX_OUTPUTS];
            scalar_evaluate(&t->built.term, work->indices ? work->indices[p] : work->first + p, t->at,
                            t->direction, values, slopes);
            for (size_t i = 0; i < outputs; i++) {
                double weight = work->weights ? work->weights[i] : 1;
                t->rows[row + i * work->count + p] = weight * values[i];
                t->slopes[row + i * work->count + p] = weight * slopes[i];
            }
        }
}

/* A long range, an empty one, a list and a single point. */
static void start_trial(trial *t, const term_recipe *recipe, bool has_tangent, size_t range) {
    build_term(recipe, PRECISION_F64, &t->built);
    arena *memory = &t->built.memory;
    bool is_table = recipe->sampler == SAMPLER_TABLE;
    uint64_t *indices = ARENA_NEW(memory, uint64_t, LISTED);
    for (uint64_t i = 0; i < LISTED; i++)
        indices[i] = is_table ? i * 151 % TEST_TABLE_ROWS : random_bits(1, 2, i) >> i;
    t->jobs[0] = (job){.count = range, .first = is_table ? 3 : (1ULL << 32) - 20, .weights = WEIGHTS};
    t->jobs[1] = (job){0};
    t->jobs[2] = (job){.count = LISTED, .indices = indices};
    t->jobs[3] = (job){.count = 1, .first = 6, .weights = WEIGHTS};
    t->at =
        (model_point){t->built.parameter_count, t->built.parameters, has_tangent ? t->built.tangent : NULL};
    t->row_count = (range + LISTED + 1) * (size_t)recipe->output_count;
    t->direction = random_array(memory, t->at.count, 13, 1);
    t->rows = poisoned_array(memory, t->row_count);
    t->slopes = poisoned_array(memory, t->row_count);
}

typedef struct outcome {
    double *rows, *jacobian_rows, *matrix, *losses, *gradient;
} outcome;

static outcome run_trial(trial *t, arena *memory, int set, int threads) {
    backend *device = open_cpu(set, threads);
    planned_term *planned = device->run->plan(device, &t->built.term);
    for (int i = 0; i < JOB_COUNT; i++)
        t->jobs[i].term = planned;
    size_t leading = t->row_count + SPARE_ROWS;
    outcome got = {poisoned_array(memory, leading), poisoned_array(memory, leading),
                   poisoned_array(memory, leading * t->at.count),
                   poisoned_array(memory, JOB_COUNT * SCALAR_MAX_OUTPUTS),
                   poisoned_array(memory, t->at.count)};
    device->run->evaluate(device, JOB_COUNT, t->jobs, t->at, got.rows);
    device->run->jacobian(device, JOB_COUNT, t->jobs, t->at, got.jacobian_rows, got.matrix, leading);
    /* Twice, since a call must leave nothing behind for the next. */
    for (int i = 0; i < 2 && !t->at.tangent; i++)
        device->run->gradient(device, JOB_COUNT, t->jobs, t->at, got.losses, got.gradient);
    device->run->forget(device, planned);
    close_cpu(device);
    return got;
}

static void check_jacobian(const trial *t, arena *memory, const outcome *got, double tolerance) {
    size_t leading = t->row_count + SPARE_ROWS;
    double *slopes = ARENA_NEW(memory, double, t->row_count);
    for (size_t k = 0; k < t->at.count; k++) {
        for (size_t row = 0; row < t->row_count; row++)
            slopes[row] += got->matrix[k * leading + row] * t->direction[k];
        for (size_t row = t->row_count; row < leading; row++)
            assert_true(isnan(got->matrix[k * leading + row]));
    }
    assert_below(relative_gap(t->row_count, got->jacobian_rows, t->rows), tolerance);
    assert_below(relative_gap(t->row_count, slopes, t->slopes), tolerance);
}

/* The Jacobian has been checked, so every entry of the gradient can be held to 2J'r. */
static void check_gradient(const trial *t, arena *memory, const outcome *got, double tolerance) {
    double *gradient = ARENA_NEW(memory, double, t->at.count), losses[JOB_COUNT * SCALAR_MAX_OUTPUTS] = {0};
    for (size_t k = 0; k < t->at.count; k++)
        for (size_t row = 0; row < t->row_count; row++)
            gradient[k] += 2 * got->matrix[k * (t->row_count + SPARE_ROWS) + row] * t->rows[row];
    assert_below(relative_gap(t->at.count, got->gradient, gradient), tolerance);
    size_t outputs = (size_t)t->built.term.body.output_count, row = 0;
    for (size_t i = 0; i < JOB_COUNT * outputs; i++)
        for (size_t p = 0; p < t->jobs[i / outputs].count; p++, row++)
            losses[i] += t->rows[row] * t->rows[row];
    assert_below(relative_gap(JOB_COUNT * outputs, got->losses, losses), tolerance);
}

static void check_all_kernels(const term_recipe *recipe, bool has_tangent) {
    trial t;
    start_trial(&t, recipe, has_tangent, recipe->order == 0 ? 291 : 75);
    compute_truth(&t);
    for (int variant = 0; variant < 2 * usable_set_count(); variant++) {
        arena memory = {0};
        t.built.term.precision = variant % 2 ? PRECISION_F32 : PRECISION_F64;
        double tolerance = variant % 2 ? 3e-5 : 1e-13;
        outcome got = run_trial(&t, &memory, variant / 2, 1);
        assert_below(relative_gap(t.row_count, got.rows, t.rows), tolerance);
        assert_true(isnan(got.rows[t.row_count]));
        check_jacobian(&t, &memory, &got, tolerance);
        if (!has_tangent)
            check_gradient(&t, &memory, &got, tolerance);
        arena_free(&memory);
    }
    arena_free(&t.built.memory);
}

static void kernels_match_the_scalar_version(void **state) {
    check_all_kernels(*state, false);
    check_all_kernels(*state, true);
}

/* A fourth-order central difference from the values at -2, -1, 1 and 2 steps. */
static const double STEPS[] = {-2, -1, 1, 2}, STENCIL[] = {1 / 12.0, -8 / 12.0, 8 / 12.0, -1 / 12.0},
                    STEP = 2e-4;

static void check_slopes(const term_recipe *recipe, bool has_tangent) {
    trial t;
    start_trial(&t, recipe, has_tangent, 2);
    arena *memory = &t.built.memory;
    double *moving = has_tangent ? t.built.tangent : t.built.parameters;
    double *start = arena_copy(memory, moving, t.at.count, sizeof(double));
    double *differences = ARENA_NEW(memory, double, t.row_count);
    for (int s = 0; s <= 4; s++) {
        for (size_t k = 0; k < t.at.count; k++)
            moving[k] = start[k] + (s < 4 ? STEPS[s] * STEP * t.direction[k] : 0);
        compute_truth(&t);
        for (size_t row = 0; s < 4 && row < t.row_count; row++)
            differences[row] += STENCIL[s] * t.rows[row] / STEP;
    }
    assert_below(relative_gap(t.row_count, t.slopes, differences), 1e-8);
    arena_free(memory);
}

static void scalar_slopes_match_finite_differences(void **state) {
    (void)state;
    for (int i = 0; i < term_recipe_count; i++) {
        check_slopes(&term_recipes[i], false);
        check_slopes(&term_recipes[i], true);
    }
}

enum { MAX_RESULTS = 256 };

/* The network's first output, differentiated in `order` arguments, by nested differences. */
static double difference(const test_term *built, double *point, const int *arguments, int order) {
    const double step = 0.03;
    double results[MAX_RESULTS], slopes[MAX_RESULTS], sum = 0;
    if (order == 0) {
        scalar_probe(&built->term.body.probes[0], point, built->parameters, NULL, results, slopes);
        return results[0];
    }
    double centre = point[*arguments];
    for (int s = 0; s < 4; s++) {
        point[*arguments] = centre + STEPS[s] * step;
        sum += STENCIL[s] * difference(built, point, arguments + 1, order - 1) / step;
    }
    point[*arguments] = centre;
    return sum;
}

static void scalar_channels_match_finite_differences(void **state) {
    (void)state;
    for (int i = 0; i < term_recipe_count; i++) {
        test_term built;
        build_term(&term_recipes[i], PRECISION_F64, &built);
        const probe *p = &built.term.body.probes[0];
        double *point = random_array(&built.memory, (size_t)p->net.widths[0], 3, 1);
        double results[MAX_RESULTS], slopes[MAX_RESULTS];
        scalar_probe(p, point, built.parameters, NULL, results, slopes);
        for (int c = 0; c < p->plan.channel_count; c++) {
            double sum = 0;
            for (int k = 0; k < p->plan.channels[c].part_count; k++) {
                const derivative *part = &p->plan.channels[c].parts[k];
                sum += part->coefficient * difference(&built, point, part->arguments, part->order);
            }
            assert_near(results[c * p->net.widths[p->net.layer_count]], sum, 1e-5 + 1e-4 * fabs(sum));
        }
        arena_free(&built.memory);
    }
}

static void check_points(const term *source, const job *work, const double *columns) {
    int count = source->body.column_count;
    for (size_t p = 0; p < work->count; p++) {
        double scratch[MAX_RESULTS], want[MAX_RESULTS];
        bool is_accepted =
            term_place(source, work->indices ? work->indices[p] : work->first + p, scratch, want);
        assert_true(columns[(size_t)count * work->count + p] == is_accepted);
        for (int c = 0; c < count && is_accepted; c++)
            assert_memory_equal(&columns[(size_t)c * work->count + p], &want[c], sizeof(double));
    }
}

static void points_have_the_bits_of_the_host(void **state) {
    (void)state;
    for (int i = 0; i < term_recipe_count * usable_set_count(); i++) {
        trial t;
        start_trial(&t, &term_recipes[i % term_recipe_count], false, 300);
        backend *device = open_cpu(i / term_recipe_count, 1);
        planned_term *planned = device->run->plan(device, &t.built.term);
        for (job *work = t.jobs; work < t.jobs + JOB_COUNT; work++) {
            double *columns =
                poisoned_array(&t.built.memory, work->count * (size_t)(t.built.term.body.column_count + 1));
            work->term = planned;
            device->run->points(device, work, columns);
            check_points(&t.built.term, work, columns);
        }
        device->run->forget(device, planned);
        close_cpu(device);
        arena_free(&t.built.memory);
    }
}

static void threads_change_no_bit(void **state) {
    (void)state;
    const int recipes[] = {0, 3, term_recipe_count - 2, term_recipe_count - 1}, thread_counts[] = {2, 7};
    for (int i = 0; i < 8; i++) {
        trial t;
        term_recipe recipe = term_recipes[recipes[i / 2]];
        if (recipe.integral == CONSTANT_INTEGRAL)
            recipe.node_count = 5003;
        start_trial(&t, &recipe, false, recipe.widths[0] > 50 ? 600 : 2500);
        t.built.term.precision = i % 2 ? PRECISION_F32 : PRECISION_F64;
        outcome one = run_trial(&t, &t.built.memory, 0, 1);
        for (int k = 0; k < 2; k++) {
            arena memory = {0};
            outcome many = run_trial(&t, &memory, 0, thread_counts[k]);
            size_t bytes = sizeof(double), outputs = (size_t)t.built.term.body.output_count;
            assert_true(memcmp(one.rows, many.rows, t.row_count * bytes) == 0);
            assert_true(memcmp(one.matrix, many.matrix, (t.row_count + SPARE_ROWS) * t.at.count * bytes) ==
                        0);
            assert_true(memcmp(one.losses, many.losses, JOB_COUNT * outputs * bytes) == 0);
            assert_true(memcmp(one.gradient, many.gradient, t.at.count * bytes) == 0);
            arena_free(&memory);
        }
        /* These calls had many chunks, so their results are worth checking too. */
        double want[SCALAR_MAX_OUTPUTS], slopes[SCALAR_MAX_OUTPUTS];
        for (size_t p = 0; p < t.jobs[0].count; p += 499) {
            scalar_evaluate(&t.built.term, t.jobs[0].first + p, t.at, t.direction, want, slopes);
            assert_near(one.rows[p], WEIGHTS[0] * want[0], (i % 2 ? 3e-5 : 1e-12) * (1 + fabs(want[0])));
        }
        t.rows = one.rows;
        check_gradient(&t, &t.built.memory, &one, i % 2 ? 3e-5 : 1e-13);
        arena_free(&t.built.memory);
    }
}

int main(void) {
    struct CMUnitTest tests[32] = {
        cmocka_unit_test(scalar_slopes_match_finite_differences),
        cmocka_unit_test(scalar_channels_match_finite_differences),
        cmocka_unit_test(points_have_the_bits_of_the_host),
        cmocka_unit_test(threads_change_no_bit),
    };
    size_t count = 4;
    for (int i = 0; i < term_recipe_count; i++)
        tests[count++] = (struct CMUnitTest){.name = term_recipes[i].name,
                                             .test_func = kernels_match_the_scalar_version,
                                             .initial_state = (void *)&term_recipes[i]};
    for (int set = 0; set < usable_set_count(); set++) {
        backend *device = open_cpu(set, 1);
        print_message("Instruction set: %s\n", device->description);
        close_cpu(device);
    }
    return _cmocka_run_group_tests("kernels", tests, count, NULL, NULL);
}
