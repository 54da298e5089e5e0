/* Arrays that grow inside an arena. Their capacity is the next power of two, so only the count is kept. */
#ifndef PINN_PDE_READ_ARRAY_H
#define PINN_PDE_READ_ARRAY_H

#include <string.h>

#include "base/memory.h"

/* `array` is the address of the array's pointer. Without memory, the arena fails and nothing changes. */
static inline bool array_append(arena *owner, void *array, int *count, const void *item, size_t size) {
    size_t used = (size_t)*count;
    char *items;
    memcpy((void *)&items, array, sizeof items);
    if ((used & (used - 1)) == 0) {
        char *larger = arena_allocate(owner, used > 0 ? 2 * used : 1, size);
        if (!larger)
            return false;
        items = used > 0 ? memcpy(larger, items, used * size) : larger;
        memcpy(array, (const void *)&items, sizeof items);
    }
    memcpy(items + used * size, item, size);
    (*count)++;
    return true;
}

#define ARRAY_APPEND(owner, array, count, item)                                                              \
    array_append(owner, (void *)&(array), &(count), (const void *)(item), sizeof *(array))

#endif
