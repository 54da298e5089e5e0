/* What a stream can show. A pipe or a file shows plain text. */
#ifndef PINN_CLI_TERMINAL_H
#define PINN_CLI_TERMINAL_H

#include <stdbool.h>
#include <stdio.h>

typedef struct terminal {
    bool is_live; /* a line can be drawn again */
    bool has_color, has_unicode;
    int columns, lines;
} terminal;

terminal terminal_of(FILE *stream);

#endif
