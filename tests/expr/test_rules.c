/* Faà di Bruno's coefficients and quadrature rules, against their known values. */
#include "nn/channels.h"
#include "sampling/quadrature.h"
#include "support/check.h"

static void test_products_count_partitions(void **state) {
    (void)state;
    const int bell_numbers[] = {1, 1, 2, 5, 15, 52, 203}, integer_partitions[] = {1, 1, 2, 3, 5, 7, 11};
    for (int order = 1; order <= CHANNEL_MAX_ORDER; order++)
        for (int is_mixed = 0; is_mixed < 2; is_mixed++) {
            derivative part = {.order = order, .coefficient = 1};
            for (int i = 0; i < order; i++)
                part.arguments[i] = is_mixed * i;
            arena memory = {0};
            channel_plan plan;
            error err;
            int place, count = 1;
            double total = 1;
            assert_ok(channel_plan_build(1, &(channel){1, &part}, &memory, &plan, &place, &err), &err);
            for (int i = 0; i < plan.product_count; i++) {
                const channel_product *product = &plan.products[i];
                assert_in_range(product->factors[product->order - 1], 1, product->channel - 1);
                count += product->channel == place;
                total += product->channel == place ? product->coefficient : 0;
            }
            assert_int_equal(plan.order, order);
            assert_int_equal(plan.channel_count, is_mixed ? 1 << order : order + 1);
            assert_int_equal(count, is_mixed ? bell_numbers[order] : integer_partitions[order]);
            assert_near(total, bell_numbers[order], 0);
            arena_free(&memory);
        }
}

static double integrate_power(quadrature_kind kind, int count, double exponent) {
    quadrature_node nodes[400];
    quadrature_rule(kind, count, nodes);
    double sum = 0;
    for (int i = 0; i < count; i++) {
        assert_near(nodes[i].position + nodes[i].remainder, 1, 5e-16);
        sum += nodes[i].weight * pow(nodes[i].remainder, exponent);
    }
    return sum * (exponent + 1);
}

static void test_quadrature_rules(void **state) {
    (void)state;
    for (int count = 1; count <= 400; count += 1 + count / 4)
        assert_near(integrate_power(QUADRATURE_GAUSS, count, 2 * count - 1), 1, 1e-11);
    assert_near(integrate_power(QUADRATURE_COSINE, 12, -0.5), 1, 1e-14);
    assert_near(integrate_power(QUADRATURE_TANH_SINH, 60, -0.7), 1, 1e-13);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_products_count_partitions),
                                       cmocka_unit_test(test_quadrature_rules)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
