/* Allocations fail in turn. The linker sends them all here. */
#include "support.h"
#include "support/check.h"

void *__real_aligned_alloc(size_t alignment, size_t size);
void *__wrap_aligned_alloc(size_t alignment, size_t size);

static long allocations_left = -1;

void *__wrap_aligned_alloc(size_t alignment, size_t size) {
    return allocations_left-- == 0 ? NULL : __real_aligned_alloc(alignment, size);
}

static void reports_each_failure(void **state) {
    for (long spared = 0;; spared += 1 + spared / 16) {
        problem *source = read_path(*state);
        reference_report report;
        error err;
        allocations_left = spared;
        pinn_status status = reference_solve(source, 0, NULL, NULL, &report, &err);
        bool has_failed = allocations_left < 0;
        allocations_left = -1;
        problem_free(source);
        assert_int_equal(status, has_failed ? PINN_MACHINE_ERROR : PINN_OK);
        if (!has_failed)
            return;
    }
}

#define CASE(name)                                                                                           \
    cmocka_unit_test_prestate(reports_each_failure, PINN_SOURCE_DIR "/tests/reference/smooth/" name ".yaml")

int main(void) {
    const struct CMUnitTest tests[] = {CASE("zero_flux"), CASE("ansatz"), CASE("switch"),
                                       CASE("mixed_plane")};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
