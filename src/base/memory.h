/* All of the library's own memory comes from here. Every function returns NULL when it runs out. */
#ifndef PINN_BASE_MEMORY_H
#define PINN_BASE_MEMORY_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

enum { MEMORY_ALIGNMENT = 64 };

/* Zeroed and aligned to MEMORY_ALIGNMENT. A count of zero still gives a block. */
void *memory_allocate(size_t count, size_t size);
void memory_free(void *block);

/* Makes room for `needed` items in the array whose pointer is at `array`, by doubling. New items
 * are zero. On failure the array is as it was. */
bool memory_reserve(void *array, size_t *capacity, size_t needed, size_t size);

/* Many allocations that end together. Starts as {0}. `failed` stays set after any failure, so a
 * run of allocations needs one check. */
typedef struct arena {
    struct arena_block *blocks;
    bool failed;
} arena;

void *arena_allocate(arena *owner, size_t count, size_t size); /* zeroed, aligned to 16 */
void *arena_copy(arena *owner, const void *items, size_t count, size_t size);
char *arena_string(arena *owner, const char *string, size_t length);
__attribute__((format(printf, 2, 3))) char *arena_format(arena *owner, const char *format, ...);
__attribute__((format(printf, 2, 0))) char *arena_format_list(arena *owner, const char *format,
                                                              va_list arguments);
void arena_free(arena *owner);

#define ARENA_NEW(owner, type, count) ((type *)arena_allocate(owner, (size_t)(count), sizeof(type)))

#endif
