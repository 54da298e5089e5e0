/* The simulator's own memory. Running out of it aborts: no test could go on. */
#ifndef GPUSIM_CORE_HEAP_H
#define GPUSIM_CORE_HEAP_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

static inline void *must_have(void *memory) {
    if (!memory) {
        fputs("gpusim: the host is out of memory\n", stderr);
        abort();
    }
    return memory;
}

static inline void *heap_zeroed(size_t count, size_t size) {
    return must_have(calloc(count ? count : 1, size));
}

static inline void *heap_copy(const void *bytes, size_t size) {
    return memcpy(heap_zeroed(size, 1), bytes, size);
}

/* Makes room for one more in an array of `count` items. Capacity is the next power of two. */
static inline void *heap_grow(void *items, size_t count, size_t size) {
    if (items && (count & (count - 1))) {
        return items;
    }
    return must_have(realloc(items, (count ? 2 * count : 1) * size));
}

#define APPEND(items, count, item)                                                                           \
    ((items) = heap_grow(items, count, sizeof(__typeof__(*(items)))), (items)[(count)++] = (item))

#endif
