#include "base/archive.h"

#include <string.h>

#include "base/memory.h"

double *archive_next(archive *store, size_t count) {
    if (store->failed)
        return NULL;
    if (store->is_reading) {
        store->failed = count > store->count - store->position;
    } else {
        store->failed =
            !memory_reserve(&store->values, &store->capacity, store->count + count + 1, sizeof(double));
        store->count += store->failed ? 0 : count;
    }
    if (store->failed)
        return NULL;
    store->position += count;
    return store->values + store->position - count;
}

void archive_reals(archive *store, size_t count, double *values) {
    double *stored = archive_next(store, count);
    if (stored && count > 0)
        memcpy(store->is_reading ? values : stored, store->is_reading ? stored : values,
               count * sizeof *values);
}

void archive_real(archive *store, double *value) {
    archive_reals(store, 1, value);
}

static double whole_number(archive *store, double value, double lowest, double highest) {
    double stored = value;
    archive_real(store, &stored);
    if (!(stored >= lowest && stored <= highest))
        store->failed = true;
    return store->failed ? value : stored;
}

void archive_flag(archive *store, bool *value) {
    *value = whole_number(store, *value, 0, 1) != 0;
}

/* In halves, since a double holds only 53 bits. */
void archive_counter(archive *store, uint64_t *value) {
    uint64_t high = (uint64_t)whole_number(store, (double)(*value >> 32), 0, UINT32_MAX);
    uint64_t low = (uint64_t)whole_number(store, (double)(*value & UINT32_MAX), 0, UINT32_MAX);
    *value = high << 32 | low;
}

void archive_int(archive *store, int *value, int lowest, int highest) {
    *value = (int)whole_number(store, *value, lowest, highest);
}

void archive_expect(archive *store, size_t value) {
    whole_number(store, (double)value, (double)value, (double)value);
}
