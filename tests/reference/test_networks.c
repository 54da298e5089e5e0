/* The command trains shipped problems and verifies them. With an argument, the ones that take long. */
#include "cli/process.h"

static double largest_difference(void) {
    json_t *differences = json_object_get(process_json(), "difference");
    assert_true(json_object_size(differences) > 0);
    double largest = 0;
    for (void *at = json_object_iter(differences); at; at = json_object_iter_next(differences, at)) {
        assert_true(json_is_number(json_object_iter_value(at)));
        largest = fmax(largest, json_number_value(json_object_iter_value(at)));
    }
    return largest;
}

static void assert_agrees(const char *name, double limit) {
    char command[PATH_MAX];
    (void)snprintf(command, sizeof command, "pinn solve '%s/problems/%s.yaml' -o run --quiet",
                   PINN_SOURCE_DIR, name);
    assert_exit(command, 0);
    assert_exit("pinn verify run --json", 0);
    print_message("the network is %.1e from the reference\n", largest_difference());
    assert_below(largest_difference(), limit);
}

#define AGREEMENT_TEST(name, limit)                                                                          \
    static void name(void **state) {                                                                         \
        (void)state;                                                                                         \
        assert_agrees(#name, limit);                                                                         \
    }

AGREEMENT_TEST(fokker_planck, 1e-6)
AGREEMENT_TEST(poisson, 1e-8)
AGREEMENT_TEST(heat, 1e-8)
AGREEMENT_TEST(logistic, 1e-8)
/* These have no closed form. */
AGREEMENT_TEST(van_der_pol, 1e-6)
AGREEMENT_TEST(fisher, 1e-6)
AGREEMENT_TEST(burgers, 1e-5)

static void an_undertrained_model_disagrees(void **state) {
    (void)state;
    scratch_write("rod.yaml", ROD(20));
    assert_exit("pinn solve rod.yaml -o run --quiet", 3);
    assert_exit("pinn verify run --json", 3);
    assert_true(largest_difference() > 0.01);
    assert_below(json_number_value(json_object_get(process_json(), "reference_error")), 1e-9);
}

int main(int argc, char **argv) {
    (void)argv;
    const struct CMUnitTest quick[] = {scratch_test(fokker_planck), scratch_test(poisson), scratch_test(heat),
                                       scratch_test(logistic), scratch_test(an_undertrained_model_disagrees)};
    const struct CMUnitTest slow[] = {scratch_test(van_der_pol), scratch_test(fisher), scratch_test(burgers)};
    return argc > 1 ? cmocka_run_group_tests(slow, NULL, NULL) : cmocka_run_group_tests(quick, NULL, NULL);
}
