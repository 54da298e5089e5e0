/* Looking names up, exactly or nearly. */
#ifndef PINN_PDE_READ_NAMES_H
#define PINN_PDE_READ_NAMES_H

#include <stdint.h>

#include "base/memory.h"

uint64_t name_hash(const char *name, size_t length);

typedef struct name_slot {
    const char *name; /* NULL in a free slot */
    void *meaning;
} name_slot;

/* A hash table. Starts as {0}. */
typedef struct name_table {
    name_slot *slots;
    size_t capacity, count;
} name_table;

void *name_table_find(const name_table *table, const char *name, size_t length);
/* Adds or replaces. The name is not copied. False without memory. */
bool name_table_set(name_table *table, arena *owner, const char *name, void *meaning);

/* The nearest of the names offered, if any is near enough to be a slip. Starts as {.written = ...}. */
typedef struct suggestion {
    const char *written, *nearest;
    int distance;
} suggestion;

void suggestion_offer(suggestion *search, const char *name);
void suggestion_offer_all(suggestion *search, const char *const *names); /* up to a NULL */

/* The place of `name` in a list that ends in NULL, or -1. */
int name_position(const char *const *names, const char *name);

#endif
