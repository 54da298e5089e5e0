/* Correct kernels give the right results, in any order, and raise no alarm. */
#include <limits.h>

#include "integers.h"
#include "rig.h"

static void integer_arithmetic_matches_the_host(void **state) {
    (void)state;
    enum { COUNT = 512 };
    static unsigned long long pairs[COUNT][2] = {{0, 0}, {ULLONG_MAX, ULLONG_MAX}, {1ULL << 63U, 1}};
    static unsigned long long got[COUNT][INTEGER_RESULTS];
    for (size_t i = 3; i < COUNT; i++) {
        pairs[i][0] = pairs[i - 1][1] * 0x9E3779B97F4A7C15U + i;
        pairs[i][1] = (pairs[i][0] ^ pairs[i][0] >> 29U) * 0xD1342543DE82EF95U;
    }
    CUdeviceptr out = device_array(NULL, sizeof got);
    assert_succeeds(launch("integers", 1, COUNT, out, device_array(pairs, sizeof pairs)));
    download(got, out, sizeof got);
    for (size_t i = 0; i < COUNT; i++) {
        unsigned long long want[INTEGER_RESULTS];
        mix_integers(pairs[i][0], pairs[i][1], want);
        assert_memory_equal(got[i], want, sizeof want);
    }
}

static void assert_computes(const char *kernel, CUdeviceptr in, const void *want, size_t size) {
    unsigned char got[256];
    CUdeviceptr out = device_array(NULL, size);
    assert_succeeds(launch(kernel, 1, 1, out, in));
    download(got, out, size);
    assert_memory_equal(got, want, size);
}

static void bit_instructions_give_known_values(void **state) {
    (void)state;
    const long long in[] = {0x00F0000000000100, 0};
    const long long want[] = {5, 8, 32, 9, 0x0080000000000F00, 0x77114400, -1, 2};
    assert_computes("bits", device_array(in, sizeof in), want, sizeof want);
}

static void seldom_instructions_give_known_values(void **state) {
    (void)state;
    const int want[] = {12, -6, 9, INT_MIN, -1, 0, -1, 95};
    assert_computes("seldom", device_array(&(int){1}, sizeof(int)), want, sizeof want);
}

static void the_host_finds_a_table(void **state) {
    (void)state;
    short got[6];
    CUdeviceptr table = 0;
    size_t size = 0;
    assert_int_equal(cuModuleGetGlobal(&table, &size, rig.module, "absent"), CUDA_ERROR_NOT_FOUND);
    assert_succeeds(cuModuleGetGlobal(&table, &size, rig.module, "primes"));
    assert_int_equal(size, sizeof got);
    download(got, table, size);
    assert_int_equal(got[4], -11);
}

static void rounding_is_exact_in_every_mode(void **state) {
    (void)state;
    const double in[] = {1, 0x1p-60, 3, NAN, 1 + 0x1p-30};
    const double want[] = {1 + 0x1p-52,
                           1,
                           -1 - 0x1p-52,
                           1 - 0x1p-53,
                           0x1.5555555555556p-2,
                           0x1.bb67ae8584cabp0,
                           0x1p-60,
                           1 + 0x1p-23,
                           1 + 0x1p-23,
                           2,
                           -2,
                           INT_MAX,
                           0,
                           0,
                           1,
                           0x1p60 + 256};
    assert_computes("rounding", device_array(in, sizeof in), want, sizeof want);
}

static void functions_resume_after_a_barrier(void **state) {
    (void)state;
    double got[3][64];
    CUdeviceptr out = device_array(NULL, sizeof got);
    for (gpusim_order order = GPUSIM_FORWARD; order <= GPUSIM_SHUFFLED; order++) {
        rig.sim->set_order(order);
        assert_succeeds(launch("calls", 3, 64, out, 0));
        download(got, out, sizeof got);
        for (int i = 0; i < 3 * 64; i++) {
            int block = i / 64;
            assert_near(got[block][i % 64], 2016 + 64 * block + 2 * (i % 64 + block), 0);
        }
    }
}

static void warps_exchange_values(void **state) {
    (void)state;
    int got[64][10];
    CUdeviceptr out = device_array(NULL, sizeof got);
    assert_succeeds(launch("warps", 1, 64, out, 0));
    download(got, out, sizeof got);
    for (int t = 0; t < 64; t++) {
        int first = t - t % 32;
        const int want[] = {496 + 32 * first,
                            t % 32 < 29 ? t + 3 : t,
                            t % 8 >= 2 ? t - 2 : t,
                            t - t % 16 + 5,
                            0x11111111,
                            first ? 1 : 2,
                            7,
                            1,
                            t + 1 - 2 * (t % 2),
                            first + 2 - t % 2};
        assert_memory_equal(got[t], want, sizeof want);
    }
}

static void every_space_holds_its_data(void **state) {
    (void)state;
    const float want[6][4] = {{2, 'a', 0, 20},   {3, 'c', 49, 10},    {5, 'a', 196, 40},
                              {7, 'd', 441, 30}, {-11, 'b', 784, 20}, {0, 'd', 1225, 10}};
    float got[6][4];
    struct {
        char step;
        float weights[4];
        CUdeviceptr out;
    } given = {7, {10, 20, 30, 40}, device_array(NULL, sizeof got)};
    int count = 40;
    void *arguments[] = {&given, &count};
    assert_succeeds(cuLaunchKernel(kernel_named("spaces"), 1, 1, 1, 6, 1, 1, 6 * sizeof(float), rig.stream,
                                   arguments, NULL));
    download(got, given.out, sizeof got);
    assert_memory_equal(got, want, sizeof want);
}

static void grids_have_three_axes(void **state) {
    (void)state;
    unsigned got[2 * 3 * 4 * 5 * 3 * 2];
    CUdeviceptr out = device_array(NULL, sizeof got);
    void *arguments[] = {&out};
    assert_succeeds(
        cuLaunchKernel(kernel_named("positions"), 2, 3, 4, 5, 3, 2, 0, rig.stream, arguments, NULL));
    download(got, out, sizeof got);
    for (size_t i = 0; i < LENGTH(got); i++) {
        assert_int_equal(got[i], i);
    }
}

enum { ARRIVALS = 256 };

/* Checks that every thread ran once, and counts the places where `step` leads from one to the next. */
static int count_steps(gpusim_order order, int step) {
    int got[ARRIVALS];
    bool seen[ARRIVALS] = {0};
    CUdeviceptr out = device_array(NULL, sizeof got);
    rig.sim->set_order(order);
    assert_succeeds(
        launch("arrivals", 16, ARRIVALS / 16, out, device_array(&(unsigned){0}, sizeof(unsigned))));
    download(got, out, sizeof got);
    int steps = 0;
    for (int i = 0; i < ARRIVALS; i++) {
        assert_in_range(got[i], 0, ARRIVALS - 1);
        assert_false(seen[got[i]]);
        seen[got[i]] = true;
        steps += i > 0 && got[i] == got[i - 1] + step;
    }
    return steps;
}

static void the_order_can_be_chosen(void **state) {
    (void)state;
    assert_int_equal(count_steps(GPUSIM_FORWARD, 1), ARRIVALS - 1);
    assert_int_equal(count_steps(GPUSIM_REVERSED, -1), ARRIVALS - 1);
    assert_in_range(count_steps(GPUSIM_SHUFFLED, 1), 0, ARRIVALS / 2);
}

static void a_fence_and_an_atomic_order_blocks(void **state) {
    (void)state;
    int total = 0;
    CUdeviceptr sums = device_array(NULL, 11 * sizeof total);
    assert_succeeds(launch("last_block_sums", 10, 1, sums, device_array(&total, sizeof total)));
    download(&total, sums, sizeof total);
    assert_int_equal(total, 45);
}

static void bytes_of_one_word_do_not_race(void **state) {
    (void)state;
    unsigned char got[8];
    CUdeviceptr out = device_array(NULL, sizeof got);
    assert_succeeds(launch("positions", 1, 2, out, 0));
    assert_succeeds(launch("neighbouring_bytes", 1, 8, out, 0));
    download(got, out, sizeof got);
    assert_memory_equal(got, "\0\1\2\3\4\5\6\7", sizeof got);
}

static int capability;

static int open_and_load(void **state) {
    rig_open(state);
    rig_load("instructions.cu", capability);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(integer_arithmetic_matches_the_host),
                                       cmocka_unit_test(bit_instructions_give_known_values),
                                       cmocka_unit_test(seldom_instructions_give_known_values),
                                       cmocka_unit_test(the_host_finds_a_table),
                                       cmocka_unit_test(rounding_is_exact_in_every_mode),
                                       cmocka_unit_test(functions_resume_after_a_barrier),
                                       cmocka_unit_test(warps_exchange_values),
                                       cmocka_unit_test(every_space_holds_its_data),
                                       cmocka_unit_test(grids_have_three_axes),
                                       cmocka_unit_test(the_order_can_be_chosen),
                                       cmocka_unit_test(a_fence_and_an_atomic_order_blocks),
                                       cmocka_unit_test(bytes_of_one_word_do_not_race)};
    const int capabilities[] = {75, 90, 120};
    int failures = 0;
    for (size_t i = 0; i < LENGTH(capabilities); i++) {
        capability = capabilities[i];
        failures += cmocka_run_group_tests(tests, open_and_load, rig_close);
    }
    return failures;
}
