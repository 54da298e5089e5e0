/* The generators against published answers and their distributions. The seeds are fixed, and each bound is
 * one that a true generator would break less than once in ten thousand runs. */
#include <stdlib.h>

#include "sampling/random.h"
#include "support/check.h"

enum { DRAWS = 200000, TAIL_DRAWS = 2000000 };

/* From the known-answer file of Random123, for philox4x32 with 10 rounds. */
static void philox_gives_the_published_answers(void **state) {
    (void)state;
    static const struct {
        uint32_t counter[4], key[2], answer[4];
    } known[] = {
        {{0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {{0xffffffff, 0xffffffff, 0xffffffff, 0xffffffff},
         {0xffffffff, 0xffffffff},
         {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
        {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
         {0xa4093822, 0x299f31d0},
         {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
    };
#define JOIN(words) ((uint64_t)(words)[1] << 32 | (words)[0])
    for (int i = 0; i < 3; i++) {
        random_block block =
            random_philox(JOIN(known[i].key), JOIN(known[i].counter + 2), JOIN(known[i].counter));
        assert_int_equal(block.low, JOIN(known[i].answer));
        assert_int_equal(block.high, JOIN(known[i].answer + 2));
    }
}

static void fractions_are_strictly_inside(void **state) {
    (void)state;
    assert_true(random_fraction(0) == 0x1p-53);
    assert_true(random_fraction(UINT64_MAX) == 1 - 0x1p-53);
}

typedef double generator(uint64_t seed, uint64_t stream, uint64_t index);

/* Draws along the index, the stream or the seed. */
static double draw(generator *source, int along, uint64_t i) {
    return source(along == 2 ? i : 7, along == 1 ? i : 3, along == 0 ? i + (1ULL << 32) - 1000 : 0);
}

static int ascending(const void *a, const void *b) {
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

/* `moments` are those of orders 0 to 8. */
static void check_distribution(generator *source, double (*distribution)(double), const double *moments) {
    static double sample[DRAWS];
    for (int along = 0; along < 3; along++) {
        double sums[5] = {0}, neighbours = 0, distance = 0;
        for (int i = 0; i < DRAWS; i++) {
            double x = sample[i] = draw(source, along, (uint64_t)i), power = 1;
            for (int k = 1; k <= 4; k++)
                sums[k] += power *= x;
            neighbours += i > 0 ? (x - moments[1]) * (sample[i - 1] - moments[1]) : 0;
        }
        for (int k = 1; k <= 4; k++)
            assert_near(sums[k] / DRAWS, moments[k],
                        4 * sqrt((moments[2 * k] - moments[k] * moments[k]) / DRAWS));
        assert_below(neighbours / DRAWS, 4 * (moments[2] - moments[1] * moments[1]) / sqrt(DRAWS));
        /* Kolmogorov and Smirnov's test. */
        qsort(sample, DRAWS, sizeof *sample, ascending);
        for (int i = 0; i < DRAWS; i++)
            distance = fmax(distance, fabs(distribution(sample[i]) - (i + 0.5) / DRAWS) + 0.5 / DRAWS);
        assert_below(distance * sqrt(DRAWS), 2.23);
    }
}

static double uniform_distribution(double x) {
    return x;
}

static double normal_distribution(double x) {
    return 0.5 * erfc(-x / sqrt(2));
}

static double uniform(uint64_t seed, uint64_t stream, uint64_t index) {
    return random_uniform(seed, stream, index);
}

static double normal(uint64_t seed, uint64_t stream, uint64_t index) {
    return random_normal(seed, stream, index);
}

static void uniform_numbers_are_uniform(void **state) {
    (void)state;
    check_distribution(
        uniform, uniform_distribution,
        (const double[]){1, 1 / 2.0, 1 / 3.0, 1 / 4.0, 1 / 5.0, 1 / 6.0, 1 / 7.0, 1 / 8.0, 1 / 9.0});
}

static void normal_numbers_are_normal(void **state) {
    (void)state;
    check_distribution(normal, normal_distribution, (const double[]){1, 0, 1, 0, 3, 0, 15, 0, 105});
}

static void both_tails_have_their_share(void **state) {
    (void)state;
    double counts[2][5] = {{0}};
    for (uint64_t i = 0; i < TAIL_DRAWS; i++) {
        double x = random_normal(1, 0, i);
        for (int k = 1; k <= 4 && fabs(x) > k; k++)
            counts[x > 0][k]++;
    }
    for (int k = 1; k <= 4; k++) {
        double expected = TAIL_DRAWS * normal_distribution(-k);
        assert_near(counts[0][k], expected, 4 * sqrt(expected));
        assert_near(counts[1][k], expected, 4 * sqrt(expected));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(philox_gives_the_published_answers), cmocka_unit_test(fractions_are_strictly_inside),
        cmocka_unit_test(uniform_numbers_are_uniform),        cmocka_unit_test(normal_numbers_are_normal),
        cmocka_unit_test(both_tails_have_their_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
