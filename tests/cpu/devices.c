#include "cpu/devices.h"

#include <stdlib.h>

#include "backend/cpu/kernels.h"
#include "support/check.h"

static const instruction_set *usable_set(int number) {
    for (const instruction_set *set = cpu_instruction_sets; set->name; set++)
        if (set->is_usable() && number-- == 0)
            return set;
    return NULL;
}

int usable_set_count(void) {
    int count = 0;
    while (usable_set(count))
        count++;
    return count;
}

backend *open_cpu(int set, int threads) {
    error err;
    backend *device = NULL;
    setenv("PINN_ISA", usable_set(set)->name, 1);
    assert_ok(cpu_backend_open(threads, &device, &err), &err);
    assert_string_equal(device->description, usable_set(set)->title);
    return device;
}

void close_cpu(backend *device) {
    error err;
    assert_ok(device->run->status(device, &err), &err);
    device->run->close(device);
}

double *random_array(arena *owner, size_t count, uint64_t seed, double scale) {
    double *values = ARENA_NEW(owner, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = scale * (2 * random_uniform(seed, 0, i) - 1);
    return values;
}

double *poisoned_array(arena *owner, size_t count) {
    double *values = ARENA_NEW(owner, double, count);
    for (size_t i = 0; i < count; i++)
        values[i] = NAN;
    return values;
}

double relative_gap(size_t count, const double *got, const double *want) {
    double gap = 0, size = 0;
    for (size_t i = 0; i < count; i++) {
        if (isnan(got[i] - want[i]))
            return NAN;
        gap = fmax(gap, fabs(got[i] - want[i]));
        size = fmax(size, fabs(want[i]));
    }
    return gap == 0 ? 0 : gap / size;
}
