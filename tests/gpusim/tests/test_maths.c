/* CUDA's maths library, as NVRTC inlines it, against the host's in long double. Its range reductions and
 * polynomials use most of the instruction set, and fail on one wrong bit. */
#include <float.h>
#include <string.h>

#include "maths.h"
#include "rig.h"

typedef struct function {
    const char *name;
    int ulps;
    long double (*unary)(long double);
    long double (*binary)(long double, long double);
} function;

#define UNARY(name, ulps) {#name, ulps, name##l, NULL},
#define BINARY(name, ulps) {#name, ulps, NULL, name##l},
static const function functions[] = {UNARY_FUNCTIONS(UNARY) BINARY_FUNCTIONS(BINARY)};

static const double special[] = {0,     -0.0,   1,        -1,        0.5,  -2.5, 3,
                                 1e-40, 1e-310, 105615.5, 1e10,      3e22, 1e38, 1e300,
                                 709.5, -740.0, INFINITY, -INFINITY, NAN,  26.5};

enum { THREADS = 64, BLOCKS = 64, COUNT = THREADS * BLOCKS };

/* All pairs of special values, then numbers of both signs whose sizes spread ever more widely. */
static double argument(size_t pair, size_t which) {
    if (pair < LENGTH(special) * LENGTH(special)) {
        return special[which ? pair / LENGTH(special) : pair % LENGTH(special)];
    }
    double k = (double)(2 * pair + which);
    return sin(k * k) * exp(cos(3 * k) * pow((double)pair / COUNT, 4) * 80);
}

static long double truth(const function *f, double x, double y, bool single) {
    if (strcmp(f->name, "nextafter") == 0) {
        return single ? nextafterf((float)x, (float)y) : nextafter(x, y);
    }
    return f->unary ? f->unary(x) : f->binary(x, y);
}

static void check_value(const function *f, double x, double y, double got, bool single) {
    long double exact = truth(f, x, y, single);
    double want = single ? (float)exact : (double)exact;
    double size = fmax(fabs(want), single ? FLT_MIN : DBL_MIN);
    double ulp = ldexp(single ? FLT_EPSILON : DBL_EPSILON, ilogb(size));
    bool is_close = isfinite(want) && fabs(got - want) <= f->ulps * ulp;
    if (!is_close && got != want && !(isnan(got) && isnan(want))) {
        fail_msg("%s(%a, %a) in %s is %a, not %a", f->name, x, y, single ? "f32" : "f64", got, want);
    }
}

static void check_precision(bool single) {
    static union {
        float f32[LENGTH(functions) * COUNT];
        double f64[LENGTH(functions) * COUNT];
    } pairs, values;
    for (size_t i = 0; i < (size_t)2 * COUNT; i++) {
        if (single) {
            pairs.f32[i] = (float)argument(i / 2, i % 2);
        } else {
            pairs.f64[i] = argument(i / 2, i % 2);
        }
    }
    CUdeviceptr results = device_array(NULL, sizeof values);
    assert_succeeds(
        launch(single ? "in_f32" : "in_f64", BLOCKS, THREADS, results, device_array(&pairs, sizeof pairs)));
    download(&values, results, sizeof values);
    for (size_t i = 0; i < LENGTH(functions) * COUNT; i++) {
        size_t x = 2 * (i % COUNT);
        if (single) {
            check_value(&functions[i / COUNT], pairs.f32[x], pairs.f32[x + 1], values.f32[i], true);
        } else {
            check_value(&functions[i / COUNT], pairs.f64[x], pairs.f64[x + 1], values.f64[i], false);
        }
    }
}

/* The compiler for sm_100 and later is another one, with its own habits. */
static void functions_are_within_their_bounds(void **state) {
    (void)state;
    const int capabilities[] = {90, 120};
    for (size_t i = 0; i < LENGTH(capabilities); i++) {
        rig_load("maths.cu", capabilities[i]);
        check_precision(false);
        check_precision(true);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(functions_are_within_their_bounds)};
    return cmocka_run_group_tests(tests, rig_open, rig_close);
}
