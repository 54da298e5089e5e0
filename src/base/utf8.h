/* Characters of UTF-8 strings. */
#ifndef PINN_BASE_UTF8_H
#define PINN_BASE_UTF8_H

#include <stdbool.h>

enum { UTF8_INVALID = 0xFFFD };

/* Returns the character at *at and steps over it. A malformed byte is UTF8_INVALID. Stays on a NUL. */
int utf8_next(const char **at);

/* Replaces malformed bytes by question marks. */
void utf8_mend(char *string);

/* How many cells of a terminal the character fills. */
int utf8_width(int character);

/* A space of any kind, a tab or a line break. */
bool utf8_is_space(int character);

#endif
