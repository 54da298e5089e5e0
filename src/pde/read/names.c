#include "pde/read/names.h"

#include <ctype.h>
#include <string.h>

/* A slip of case costs 1 and any other edit 2. */
enum { EDIT_COST = 2, LONGEST_COMPARED = 48 };

uint64_t name_hash(const char *name, size_t length) {
    uint64_t hash = 14695981039346656037U; /* FNV-1a */
    for (size_t i = 0; i < length; i++)
        hash = (hash ^ (unsigned char)name[i]) * 1099511628211U;
    return hash;
}

static name_slot *find_slot(const name_table *table, const char *name, size_t length) {
    uint64_t hash = name_hash(name, length);
    for (size_t i = hash ^ (hash >> 32);; i++) {
        name_slot *slot = &table->slots[i & (table->capacity - 1)];
        if (!slot->name || (strncmp(slot->name, name, length) == 0 && slot->name[length] == '\0'))
            return slot;
    }
}

void *name_table_find(const name_table *table, const char *name, size_t length) {
    return table->capacity > 0 ? find_slot(table, name, length)->meaning : NULL;
}

static bool enlarge(name_table *table, arena *owner) {
    name_table larger = {.capacity = table->capacity > 0 ? 2 * table->capacity : 8, .count = table->count};
    larger.slots = ARENA_NEW(owner, name_slot, larger.capacity);
    if (!larger.slots)
        return false;
    for (size_t i = 0; i < table->capacity; i++)
        if (table->slots[i].name)
            *find_slot(&larger, table->slots[i].name, strlen(table->slots[i].name)) = table->slots[i];
    *table = larger;
    return true;
}

bool name_table_set(name_table *table, arena *owner, const char *name, void *meaning) {
    if (2 * table->count >= table->capacity && !enlarge(table, owner))
        return false;
    name_slot *slot = find_slot(table, name, strlen(name));
    table->count += slot->name == NULL;
    *slot = (name_slot){name, meaning};
    return true;
}

static int smaller(int a, int b) {
    return a < b ? a : b;
}

static int change_cost(char a, char b) {
    if (a == b)
        return 0;
    return tolower((unsigned char)a) == tolower((unsigned char)b) ? 1 : EDIT_COST;
}

/* Insertions, deletions, changes and swaps of neighbours. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1];
    int last = 0;
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            last = EDIT_COST * (i + j);
            if (i > 0 && j > 0)
                last = smaller(cost[i - 1][j - 1] + change_cost(a[i - 1], b[j - 1]),
                               smaller(cost[i - 1][j], cost[i][j - 1]) + EDIT_COST);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                last = smaller(last, cost[i - 2][j - 2] + EDIT_COST);
            cost[i][j] = last;
        }
    return last;
}

void suggestion_offer(suggestion *search, const char *name) {
    int written_length = (int)strnlen(search->written, LONGEST_COMPARED + 1);
    int length = (int)strnlen(name, LONGEST_COMPARED + 1);
    if (written_length > LONGEST_COMPARED || length > LONGEST_COMPARED)
        return;
    int distance = edit_distance(search->written, written_length, name, length);
    int longer = written_length > length ? written_length : length;
    int allowed = longer == 1 ? 1 : EDIT_COST * (1 + (longer - 1) / 4);
    if (distance <= allowed && (!search->nearest || distance < search->distance)) {
        search->nearest = name;
        search->distance = distance;
    }
}

void suggestion_offer_all(suggestion *search, const char *const *names) {
    for (; *names; names++)
        suggestion_offer(search, *names);
}

int name_position(const char *const *names, const char *name) {
    for (int i = 0; names[i]; i++)
        if (strcmp(names[i], name) == 0)
            return i;
    return -1;
}
