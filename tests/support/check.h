/* CMocka, and assertions for floating-point values and statuses. */
#ifndef PINN_TESTS_CHECK_H
#define PINN_TESTS_CHECK_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/error.h"

static inline void check_near(double got, double want, double tolerance, const char *file, int line) {
    if (!(fabs(got - want) <= tolerance)) {
        print_error("%.17g is not within %g of %.17g\n", got, tolerance, want);
        _fail(file, line);
    }
}

static inline void check_ok(pinn_status status, const error *err, const char *file, int line) {
    if (status != PINN_OK) {
        print_error("status %d: %s\n", (int)status, err->message);
        _fail(file, line);
    }
}

#define assert_near(got, want, tolerance) check_near(got, want, tolerance, __FILE__, __LINE__)
#define assert_below(got, limit) check_near(got, 0, limit, __FILE__, __LINE__)
#define assert_ok(status, err) check_ok(status, err, __FILE__, __LINE__)

#endif
