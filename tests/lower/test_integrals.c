/* Quadrature against closed forms. */
#include <stdio.h>

#include "lower/workbench.h"

#define SQUARE "domain: {x: [-1, 1], y: [-1, 1]}\n"
#define CUBE "domain: {x: [-1, 1], y: [-1, 1], z: [-1, 1]}\n"

typedef struct identity {
    const char *integral, *value;
} identity;

static void check_identities(const char *domain, const double *point, double tolerance, size_t count,
                             const identity *identities) {
    workbench *bench = workbench_with_domain(domain);
    int failures = 0;
    for (size_t i = 0; i < count; i++) {
        double got = workbench_value(bench, identities[i].integral, point);
        double want = workbench_value(bench, identities[i].value, point);
        if (!(fabs(got - want) <= tolerance * fabs(want))) {
            print_error("%s is %.15g, not %.15g\n", identities[i].integral, got, want);
            failures++;
        }
    }
    workbench_close(bench);
    assert_int_equal(failures, 0);
}

#define CHECK(domain, point, tolerance, ...)                                                                 \
    do {                                                                                                     \
        const identity identities[] = {__VA_ARGS__};                                                         \
        check_identities(domain, point, tolerance, sizeof identities / sizeof *identities, identities);      \
    } while (0)

static void test_fixed_limits(void **state) {
    (void)state;
    CHECK(SQUARE, NULL, 1e-11, {"integral(exp(x), x)", "2*sinh(1)"},
          {"integral(exp(x + 2*y), x, y)", "2*sinh(1)*sinh(2)"}, {"integral(cos(150*x), x)", "sin(150)/75"},
          {"integral(exp(-(x^2 + y^2)/0.005) on region)", "0.005*pi"},
          {"integral(exp(-x^2/0.002), x)", "sqrt(0.002*pi)"}, {"integral(sqrt(1 - x^2), x)", "pi/2"},
          {"integral(log(s), s in [0, 1])", "-1"}, {"integral(s^(-1/3), s in [0, 1])", "1.5"},
          {"integral(s, s in [1, 0])", "-0.5"}, {"integral(integral(s*r, r in [0, s]), s in [0, 1])", "1/8"},
          {"integral(1 + s*integral(r, r in [0, s]), s in [0, 1])", "9/8"},
          {"integral((x^2 - integral(s^2, s in [-1, 1])/2)^2, x)", "8/45"});
}

static void test_jumps(void **state) {
    (void)state;
    CHECK(SQUARE, NULL, 1e-11, {"integral(if(x < 0.3, 1, 5), x)", "4.8"},
          {"integral(if(s < 0.3, 1, 5), s in [1, 0])", "-3.8"},
          {"integral(abs(sin(3*x)), x)", "2*(1 - cos(3))/3"}, {"integral(floor(2.5*s), s in [0, 1])", "0.8"},
          {"integral(if(abs(x - 0.3) < 1e-4, 1, 0), x)", "2e-4"},
          {"integral(if(exp(x) < 2, 1, 0), x)", "1 + log(2)"}, {"integral(max(x, y), x, y)", "4/3"},
          {"integral(if(x^2 + y^2 < 0.25, 1, 0), x, y)", "pi/4"},
          {"integral(if(sqrt((x - 0.2)^2 + y^2) < 0.5, x, 0) on region)", "0.05*pi"},
          {"integral(if(y < x^3/2 + 0.1, 1, 0) on region)", "2.2"},
          {"integral(max(x, 0.5) on boundary)", "5.25"});
}

static void test_moving_limits_and_kernels(void **state) {
    (void)state;
    const double point[] = {0.7};
    CHECK("domain: {x: [0, 2]}", point, 1e-11, {"integral(cos(s), s in [x/2, x^2])", "sin(x^2) - sin(x/2)"},
          {"integral(s/sqrt(x - s), s in [0, x])", "4/3*x^1.5"},
          {"integral((x - s)^(-0.75), s in [0, x])", "4*x^0.25"},
          {"integral(log(abs(x - s)), s in [0, 2])", "x*log(x) + (2 - x)*log(2 - x) - 2"},
          {"integral(if(s < 1.2, 1, 3)/sqrt(x - s), s in [0, x])", "2*sqrt(x)"},
          {"integral(if(s < 0.4, 1, 3)/sqrt(x - s), s in [0, x])", "2*sqrt(x) + 4*sqrt(x - 0.4)"},
          {"integral(if(s < 0.4, 1, 3)/sqrt(s - x), s in [x, 2])", "6*sqrt(2 - x)"},
          {"integral(min(x, s), s in [0, 2])", "2*x - x^2/2"},
          {"integral(if(abs(x - s) < 0.1, s^2, 0), s in [0, 2])", "0.2*x^2 + 0.002/3"},
          {"d(integral(sin(x*s), s in [x, x^2]), x)", "d((cos(x^2) - cos(x^3))/x, x)"},
          {"integral(d(u(s), s), s in [0.1, x])", "u - u(0.1)"});
    CHECK("domain: {x: [-1, 1], y: [-1, 1], t: [0, 1]}", ((const double[]){0, 0, 0.6}), 1e-11,
          {"integral(if(x^2 + y^2 < t^2, 1, 0) on region)", "pi*t^2"},
          {"integral(if(x < t, exp(y), 0) on region)", "2*sinh(1)*(1 + t)"});
    /* The first part is empty for nearly every x. The second is close to singular, and gets fewer digits. */
    CHECK("domain: {x: [0, 2]}", (const double[]){0.01}, 1e-6,
          {"integral(if(s < 0.05, 1, 3)/sqrt(s - x), s in [x, 2])", "6*sqrt(2 - x) - 4*sqrt(0.05 - x)"});
    CHECK("domain: {x: [0, 2]}", (const double[]){0}, 1e-11,
          {"1 + integral(1/sqrt(x - s), s in [0, x])", "1"});
}

static void test_plane_regions(void **state) {
    (void)state;
    CHECK(SQUARE "shapes: {a: {disk: {center: [0.3, -0.2], radius: 0.25}}}\nregion: box - a", NULL, 1e-10,
          {"integral(1 on region)", "4 - pi/16"}, {"integral(1 on a)", "pi/2"},
          {"integral(x*n_x on a)", "-pi/16"},
          {"integral(1/((x - 0.3)^2 + (y + 0.2)^2)^2 on region)",
           "-integral(((x - 0.3)*n_x + (y + 0.2)*n_y)/((x - 0.3)^2 + (y + 0.2)^2)^2 on boundary)/2"},
          {"integral(laplacian(sin(9*x*y + 1)) on region)", "integral(dn(sin(9*x*y + 1)) on boundary)"});
    CHECK(SQUARE "shapes: {a: {disk: {center: [0.3, 0], radius: 0.01}}}\nregion: box - a", NULL, 1e-10,
          {"integral(log((x - 0.3)^2 + y^2) + 1 on region)",
           "integral(((x - 0.3)*n_x + y*n_y)*log((x - 0.3)^2 + y^2) on boundary)/2"});
    CHECK(SQUARE
          "shapes: {a: {disk: {center: [0, 0], radius: 1}}, b: {disk: {center: [0, 0], radius: 0.5}}}\n"
          "region: a - b",
          NULL, 1e-11, {"integral(x^2 on region)", "15*pi/64"}, {"integral(1 on boundary)", "3*pi"});
    CHECK(SQUARE "shapes: {a: {disk: {center: [-0.15, -0.2], radius: 0.5}}, b: {disk: {center: [0.15, 0.2], "
                 "radius: 0.5}}}\n"
                 "region: a & b",
          NULL, 1e-10, {"integral(1 on region)", "pi/6 - sqrt(3)/8"}, {"integral(1 on boundary)", "2*pi/3"});
    CHECK(SQUARE "shapes: {a: {disk: {center: [0, 0], radius: 1}}}\nregion: box - a", NULL, 1e-10,
          {"integral(1 on region)", "4 - pi"}, {"integral(1 on boundary)", "8 + 2*pi"});
    CHECK(SQUARE "shapes: {a: {disk: {center: [1, 1], radius: 1}}}\nregion: a", NULL, 1e-10,
          {"integral(1 on region)", "pi/4"}, {"integral(1 on box)", "2"}, {"integral(1 on a)", "pi/2"});
}

static void test_polygons_and_shared_edges(void **state) {
    (void)state;
    CHECK(SQUARE "shapes: {notch: {box: {min: [0, 0], max: [1, 1]}}}\nregion: box - notch", NULL, 1e-10,
          {"integral(1 on region)", "3"}, {"integral(1 on box)", "6"}, {"integral(n_x on notch)", "1"});
    CHECK(SQUARE "shapes:\n  a: {polygon: [[-1, -1], [-1, 1], [0, 0], [1, 1], [1, -1]]}\n"
                 "  b: {disk: {center: [0, 0], radius: 0.5}}\nregion: a - b",
          NULL, 1e-10, {"integral(1 on region)", "3 - 3*pi/16"},
          {"integral(1 on boundary)", "5 + 2*sqrt(2) + 3*pi/4"},
          {"integral(d(exp(x*sin(3*y)), y) on region)", "integral(exp(x*sin(3*y))*n_y on boundary)"});
    CHECK(SQUARE "shapes:\n  a: {polygon: [[-1, -1], [1, -1], [1, 0.7]]}\n"
                 "  b: {polygon: [[-1, -1], [1, 0.7], [-1, 0.7]]}\nregion: a + b",
          NULL, 1e-9, {"integral(1 on region)", "3.4"}, {"integral(1 on boundary)", "7.4"});
}

static void test_any_scale(void **state) {
    (void)state;
    const char *const scales[] = {"1e-6", "1e6"};
    for (int i = 0; i < 2; i++) {
        char domain[512];
        snprintf(domain, sizeof domain,
                 "parameters: {L: %s}\ndomain: {x: [100*L, 102*L], y: [0, 2*L]}\nshapes:\n"
                 "  a: {disk: {center: [101*L, 0.5*L], radius: L/1000}}\n"
                 "  b: {box: {min: [101*L, L], max: [102*L, 2*L]}}\nregion: box - a - b",
                 scales[i]);
        CHECK(domain, NULL, 1e-10, {"integral(1 on region)", "(3 - pi*1e-6)*L^2"},
              {"integral(1 on boundary)", "(8 + pi/500)*L"});
    }
}

static void test_solids(void **state) {
    (void)state;
    CHECK(CUBE "shapes: {a: {ball: {center: [0, 0, 0], radius: 1}}}\nregion: a", NULL, 1e-11,
          {"integral(exp(x) on region)", "4*pi*exp(-1)"}, {"integral(exp(y) on boundary)", "4*pi*sinh(1)"});
    CHECK(CUBE "shapes: {a: {ball: {center: [0.75, 0.1, 0.2], radius: 0.5}}}\nregion: box - a", NULL, 1e-9,
          {"integral(1 on region)", "8 - pi/6 + pi*0.25^2*1.25/3"}, {"integral(1 on a)", "0.75*pi"},
          {"integral(1 on box)", "24 - pi*3/16"});
    CHECK(CUBE "shapes:\n  a: {ball: {center: [0.1, 0.2, 0.2], radius: 0.3}}\n"
               "  b: {ball: {center: [0, 0, 0], radius: 0.3}}\nregion: a + b",
          NULL, 1e-8, {"integral(1 on region)", "0.027*pi*(8/3 - 5/12)"},
          {"integral(1 on boundary)", "0.54*pi"});
}

static void test_one_and_many_dimensions(void **state) {
    (void)state;
    CHECK("domain: {x: [1, 3]}", NULL, 1e-13, {"integral(x^2*n_x on boundary)", "8"},
          {"integral(x on region)", "4"});
    CHECK("domain: {x: {range: [0, 1], count: 5}}", NULL, 1e-11,
          {"integral(exp(sum(x)) on region)", "(exp(1) - 1)^5"}, {"integral(x1*x2 on boundary)", "2.5"});
    CHECK("domain: {x: {range: [0, 1], count: 12}}", NULL, 1e-4, {"integral(sum(x^2) on region)", "4"},
          {"integral(sum(x^2), x1, x2, x3, x4, x5, x6, x7, x8, x9, x10, x11, x12)", "4"});
    CHECK("domain: {x: {range: [-1, 1], count: 4}}\nshapes: {a: {ball: {center: [0, 0, 0, 0], radius: "
          "1}}}\nregion: a",
          NULL, 2e-3, {"integral(sum(x^2) on region)", "pi^2/3"}, {"integral(x1^2 on boundary)", "pi^2/2"});
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_fixed_limits),
                                       cmocka_unit_test(test_jumps),
                                       cmocka_unit_test(test_moving_limits_and_kernels),
                                       cmocka_unit_test(test_plane_regions),
                                       cmocka_unit_test(test_polygons_and_shared_edges),
                                       cmocka_unit_test(test_any_scale),
                                       cmocka_unit_test(test_solids),
                                       cmocka_unit_test(test_one_and_many_dimensions)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
