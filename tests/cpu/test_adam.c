/* Adam against the textbook's formulas, over batches that wrap around. */
#include <string.h>

#include "backend/adam.h"
#include "cpu/devices.h"
#include "cpu/terms.h"
#include "support/check.h"

enum { STEPS = 6, BATCH = 700, FIRST = 40, STRIDE = 450, PERIOD = 1003, OUTPUTS = 2, RECIPE = 2 };

static const double WEIGHTS[OUTPUTS] = {0.1, 0.03}, LOWER = -0.01, UPPER = 0.01;
static const adam_settings SETTINGS = {STEPS, 1e-2, 1e-3, 0.9, 0.999, 1e-8, 1, &LOWER, &UPPER};
static const adam_batch BATCHES = {STRIDE, PERIOD};

typedef struct run {
    test_term built;
    backend *device;
    job work;
    adam_task task;
    double losses[STEPS * OUTPUTS];
} run;

static void start(run *r, int set, int threads) {
    build_term(&term_recipes[RECIPE], PRECISION_F64, &r->built);
    r->device = open_cpu(set, threads);
    r->work = (job){r->device->run->plan(r->device, &r->built.term), BATCH, FIRST, NULL, WEIGHTS};
    size_t count = r->built.parameter_count;
    r->task = (adam_task){SETTINGS,
                          1,
                          &r->work,
                          &BATCHES,
                          count,
                          r->built.parameters,
                          ARENA_NEW(&r->built.memory, double, 2 * count),
                          0,
                          STEPS};
}

static void take_steps(run *r, int steps) {
    adam_plan *plan = r->device->run->adam_create(r->device, &r->task);
    r->device->run->adam_run(r->device, plan, steps, r->losses + r->task.first_step * OUTPUTS);
    r->device->run->adam_free(r->device, plan);
    r->task.first_step += (uint64_t)steps;
}

static void finish(run *r) {
    r->device->run->forget(r->device, r->work.term);
    close_cpu(r->device);
    arena_free(&r->built.memory);
}

static double *gradient_at_step(run *r, int step) {
    uint64_t indices[BATCH];
    for (int p = 0; p < BATCH; p++)
        indices[p] = (uint64_t)(FIRST + step * STRIDE + p) % PERIOD;
    job listed = {r->work.term, BATCH, 0, indices, WEIGHTS};
    double *gradient = poisoned_array(&r->built.memory, r->task.parameter_count);
    r->device->run->gradient(r->device, 1, &listed,
                             (model_point){r->task.parameter_count, r->task.parameters, NULL},
                             &r->losses[step * OUTPUTS], gradient);
    return gradient;
}

static void take_textbook_step(run *r, int step) {
    const double *gradient = gradient_at_step(r, step);
    double *x = r->task.parameters, *m = r->task.moments, *v = m + r->task.parameter_count;
    double rate = 1e-3 + 9e-3 * pow(cos(M_PI / 2 * step / (STEPS - 1)), 2);
    for (size_t k = 0; k < r->task.parameter_count; k++) {
        m[k] = 0.9 * m[k] + 0.1 * gradient[k];
        v[k] = 0.999 * v[k] + 0.001 * gradient[k] * gradient[k];
        x[k] -= rate * m[k] / (1 - pow(0.9, step + 1)) / (sqrt(v[k] / (1 - pow(0.999, step + 1))) + 1e-8);
    }
    x[0] = fmin(fmax(x[0], LOWER), UPPER);
}

static void steps_follow_the_textbook(void **state) {
    (void)state;
    for (int set = 0; set < usable_set_count(); set++) {
        run got, want;
        start(&got, set, 1);
        start(&want, set, 1);
        take_steps(&got, STEPS);
        for (int step = 0; step < STEPS; step++)
            take_textbook_step(&want, step);
        assert_below(relative_gap(STEPS * OUTPUTS, got.losses, want.losses), 1e-13);
        assert_below(relative_gap(got.task.parameter_count, got.task.parameters, want.task.parameters),
                     1e-13);
        assert_below(relative_gap(2 * got.task.parameter_count, got.task.moments, want.task.moments), 1e-12);
        finish(&got);
        finish(&want);
    }
}

static void threads_pauses_and_outside_gradients_change_no_bit(void **state) {
    (void)state;
    run whole, paused, outside;
    start(&whole, 0, 1);
    start(&paused, 0, 7);
    start(&outside, 0, 2);
    take_steps(&whole, STEPS);
    take_steps(&paused, 2);
    take_steps(&paused, STEPS - 2);
    adam_plan *plan = outside.device->run->adam_create(outside.device, &outside.task);
    for (int step = 0; step < STEPS; step++)
        outside.device->run->adam_update(outside.device, plan, gradient_at_step(&outside, step));
    outside.device->run->adam_free(outside.device, plan);
    size_t bytes = whole.task.parameter_count * sizeof(double);
    assert_memory_equal(whole.task.parameters, paused.task.parameters, bytes);
    assert_memory_equal(whole.task.parameters, outside.task.parameters, bytes);
    assert_memory_equal(whole.losses, paused.losses, sizeof whole.losses);
    finish(&whole);
    finish(&paused);
    finish(&outside);
}

static void a_step_that_is_not_finite_changes_nothing(void **state) {
    (void)state;
    run r;
    start(&r, 0, 1);
    take_steps(&r, 1);
    r.task.parameters[0] = 1e3;
    size_t count = r.task.parameter_count;
    double *parameters = arena_copy(&r.built.memory, r.task.parameters, count, sizeof(double));
    double *moments = arena_copy(&r.built.memory, r.task.moments, 2 * count, sizeof(double));
    take_steps(&r, 1);
    assert_false(isfinite(r.losses[OUTPUTS] + r.losses[OUTPUTS + 1]));
    adam_plan *plan = r.device->run->adam_create(r.device, &r.task);
    double *gradient = random_array(&r.built.memory, count, 1, 1);
    gradient[count - 1] = INFINITY;
    r.device->run->adam_update(r.device, plan, gradient);
    r.device->run->adam_free(r.device, plan);
    assert_memory_equal(parameters, r.task.parameters, count * sizeof(double));
    assert_memory_equal(moments, r.task.moments, 2 * count * sizeof(double));
    finish(&r);
}

static void batches_start_right_where_the_product_overflows(void **state) {
    (void)state;
    assert_int_equal(adam_batch_start(5, 3, 10, 0), 35);
    assert_int_equal(adam_batch_start(25, 3, 10, 7), 6);
    /* (p - 1)^2 is 1 modulo p. */
    const uint64_t period = UINT64_MAX - 58;
    assert_int_equal(adam_batch_start(2, period - 1, period - 1, period), 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steps_follow_the_textbook),
        cmocka_unit_test(threads_pauses_and_outside_gradients_change_no_bit),
        cmocka_unit_test(a_step_that_is_not_finite_changes_nothing),
        cmocka_unit_test(batches_start_right_where_the_product_overflows),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
