/* The activations' derivatives against closed forms and differences, and the vector versions against them. */
#include <float.h>

#include "cpu/devices.h"
#include "cpu/terms.h"
#include "support/check.h"

static double closed_form(activation kind, double z) {
    const double values[] = {[ACTIVATION_TANH] = tanh(z),
                             [ACTIVATION_SIGMOID] = 1 / (1 + exp(-z)),
                             [ACTIVATION_SIN] = sin(z),
                             [ACTIVATION_SWISH] = z / (1 + exp(-z))};
    return values[kind];
}

static double derivative_at(activation kind, int order, double z) {
    double d[ACTIVATION_MAX_ORDER + 1] = {0};
    activation_derivatives_f64(kind, order, z, d);
    return d[order];
}

static void each_order_is_the_slope_of_the_one_before(void **state) {
    (void)state;
    const double h = 1e-3;
    for (activation kind = ACTIVATION_TANH; kind <= ACTIVATION_SWISH; kind++)
        for (int i = -40; i <= 40; i++) {
            double z = 0.137 * i;
            float narrow[ACTIVATION_MAX_ORDER + 1];
            activation_derivatives_f32(kind, ACTIVATION_MAX_ORDER, (float)z, narrow);
            assert_near(derivative_at(kind, 0, z), closed_form(kind, z), 2e-15);
            for (int k = 0; k < ACTIVATION_MAX_ORDER; k++) {
                double near = derivative_at(kind, k, z + h) - derivative_at(kind, k, z - h);
                double far = derivative_at(kind, k, z + 2 * h) - derivative_at(kind, k, z - 2 * h);
                assert_near(derivative_at(kind, k + 1, z), (8 * near - far) / (12 * h), 1e-7);
                assert_near(narrow[k + 1], derivative_at(kind, k + 1, z), 1e-6 * pow(3, k + 1));
            }
        }
}

enum { POINTS = 6000 };

/* Both signs and every size, exact in f32, and last a NaN. */
static double *arguments(arena *memory) {
    double *z = random_array(memory, POINTS, 1, 1);
    for (int i = 0; i < POINTS; i++)
        z[i] = (float)(i % 2 ? 22 * z[i] : ldexp(z[i], i / 2 % 100 - 50));
    z[0] = 0;
    z[POINTS - 1] = NAN;
    return z;
}

static void check_vector_activation(int set, activation kind, precision bits) {
    arena memory = {0};
    const double *z = arguments(&memory), epsilon = bits == PRECISION_F32 ? FLT_EPSILON : DBL_EPSILON;
    double *rows = poisoned_array(&memory, 2 * POINTS);
    test_term built;
    build_activation(kind, 1, bits, (term_table){POINTS, 1, z}, &built);
    backend *device = open_cpu(set, 1);
    job work = {.term = device->run->plan(device, &built.term), .count = POINTS};
    device->run->evaluate(device, 1, &work, (model_point){.count = 4, .parameters = built.parameters}, rows);
    for (int i = 0; i < POINTS - 1; i++) {
        double size = kind == ACTIVATION_SWISH ? fmax(fabs(z[i]), 1) : 1;
        /* tanh and sin keep their relative accuracy near zero. */
        double value_size = kind == ACTIVATION_TANH || kind == ACTIVATION_SIN ? fmin(fabs(z[i]), 1) : size;
        assert_near(rows[i], closed_form(kind, z[i]), 2.5 * epsilon * value_size);
        assert_near(rows[POINTS + i], derivative_at(kind, 1, z[i]), 4 * epsilon * size);
    }
    assert_true(isnan(rows[POINTS - 1]));
    device->run->forget(device, work.term);
    close_cpu(device);
    arena_free(&built.memory);
    arena_free(&memory);
}

static void vector_activations_are_right_to_the_last_bits(void **state) {
    (void)state;
    for (int set = 0; set < usable_set_count(); set++)
        for (activation kind = ACTIVATION_TANH; kind <= ACTIVATION_SWISH; kind++) {
            check_vector_activation(set, kind, PRECISION_F64);
            check_vector_activation(set, kind, PRECISION_F32);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_order_is_the_slope_of_the_one_before),
        cmocka_unit_test(vector_activations_are_right_to_the_last_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
