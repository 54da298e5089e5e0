/* What the back end allocates, and how it fails. The linker sends aligned_alloc through this file. */
#include <stdlib.h>
#include <string.h>

#include "cpu/devices.h"
#include "cpu/terms.h"
#include "support/check.h"

static size_t allocations, allocated_bytes, failing_allocation;

void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    allocated_bytes += size;
    return ++allocations == failing_allocation ? NULL : __real_aligned_alloc(alignment, size);
}

/* Plans the term and takes an Adam step, which must not allocate. */
static pinn_status train(backend *device, test_term *built, size_t points, error *err) {
    const backend_operations *run = device->run;
    job work = {.term = run->plan(device, &built->term), .count = points};
    adam_task task = {.settings = {1, 1e-3, 1e-3, 0.9, 0.999, 1e-8, 0, NULL, NULL},
                      .job_count = 1,
                      .jobs = &work,
                      .batches = &(adam_batch){0, 0},
                      .parameter_count = built->parameter_count,
                      .parameters = built->parameters,
                      .moments = run->allocate(device, 2 * built->parameter_count * sizeof(double)),
                      .longest_run = 1};
    adam_plan *plan = run->adam_create(device, &task);
    size_t before = allocations;
    double losses[4];
    run->adam_run(device, plan, 1, losses);
    assert_int_equal(allocations, before);
    run->adam_free(device, plan);
    run->release(device, task.moments);
    run->forget(device, work.term);
    return run->status(device, err);
}

static void memory_does_not_grow_with_the_points(void **state) {
    (void)state;
    size_t bytes[2];
    for (int i = 0; i < 2; i++) {
        test_term built;
        error err;
        build_term(&term_recipes[1], PRECISION_F32, &built);
        backend *device = open_cpu(0, 2);
        allocated_bytes = 0;
        assert_ok(train(device, &built, i == 0 ? 10000 : 2000000, &err), &err);
        bytes[i] = allocated_bytes;
        close_cpu(device);
        arena_free(&built.memory);
    }
    assert_int_equal(bytes[0], bytes[1]);
}

static void each_allocation_may_fail(void **state) {
    (void)state;
    test_term built;
    build_term(&term_recipes[term_recipe_count - 1], PRECISION_F32, &built);
    size_t failures = 0;
    for (pinn_status status = PINN_MACHINE_ERROR; status != PINN_OK; failures++) {
        backend *device = open_cpu(0, 1);
        error err;
        allocations = 0;
        failing_allocation = failures + 1;
        status = train(device, &built, 20, &err);
        assert_int_equal(status, allocations >= failing_allocation ? PINN_MACHINE_ERROR : PINN_OK);
        if (status != PINN_OK)
            assert_string_equal(err.message, "out of memory");
        failing_allocation = 0;
        device->run->close(device);
    }
    assert_true(failures > 5);
    arena_free(&built.memory);
}

static void the_first_failure_sticks(void **state) {
    (void)state;
    test_term built;
    build_term(&term_recipes[1], PRECISION_F64, &built);
    backend *device = open_cpu(0, 1);
    job work = {.term = device->run->plan(device, &built.term), .count = 1};
    double x = 2, y = 3;
    device->run->evaluate(device, 1, &work, (model_point){1, &x, NULL}, &y);
    device->run->combine(device, 1, 1, &x, 1, &y);
    assert_near(y, 3, 0);
    assert_near(device->run->dot(device, 1, &x, &x), 0, 0);
    assert_false(device->run->cholesky(device, 1, &x, 0, &y));
    assert_null(device->run->allocate(device, 8));
    device->run->download(device, &y, &x, sizeof y);
    assert_near(y, 0, 0);
    error err;
    assert_int_equal(device->run->status(device, &err), PINN_INPUT_ERROR);
    assert_string_equal(err.message, "a term reads 4 parameters, but was given 1");
    device->run->forget(device, work.term);
    device->run->close(device);
    arena_free(&built.memory);
}

static void bad_choices_are_refused(void **state) {
    (void)state;
    backend *device = NULL;
    error err;
    setenv("PINN_ISA", "mmx", 1);
    assert_int_equal(cpu_backend_open(1, &device, &err), PINN_INPUT_ERROR);
    assert_non_null(strstr(err.message, "'mmx'"));
    assert_non_null(strstr(err.message, "baseline"));
    unsetenv("PINN_ISA");
    assert_int_equal(cpu_backend_open(-1, &device, &err), PINN_INPUT_ERROR);
    assert_int_equal(cpu_backend_open(1 << 20, &device, &err), PINN_INPUT_ERROR);
    assert_null(device);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(memory_does_not_grow_with_the_points),
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(the_first_failure_sticks),
        cmocka_unit_test(bad_choices_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
