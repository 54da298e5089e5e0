/* A growing string. Starts as {0}. `failed` stays set once memory has run out.
 *
 * The library formats and parses numbers with the C library. Each public function switches its
 * thread to the C locale while it runs, so no code below the API needs to think about locales. */
#ifndef PINN_BASE_TEXT_H
#define PINN_BASE_TEXT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct text {
    char *bytes; /* ends in a NUL that `length` does not count; NULL while empty */
    size_t length, capacity;
    bool failed;
} text;

void text_append(text *target, const void *bytes, size_t length);
__attribute__((format(printf, 2, 3))) void text_printf(text *target, const char *format, ...);
const char *text_string(const text *source); /* never NULL */
void text_free(text *target);

#endif
