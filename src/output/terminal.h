/* Small plots in text. Each takes `rows` lines and two more for its axis and legend, and is no wider than
 * `columns`. */
#ifndef PINN_OUTPUT_TERMINAL_H
#define PINN_OUTPUT_TERMINAL_H

#include "base/text.h"
#include "output/plot.h"

enum { TERMINAL_MIN_COLUMNS = 48, TERMINAL_MIN_ROWS = 3 };

typedef struct terminal_style {
    int columns, rows;
    bool has_colour;  /* ANSI sequences for 256 colours */
    bool has_unicode; /* Braille patterns and blocks; otherwise ASCII */
} terminal_style;

void terminal_curves(const curve_plot *plot, terminal_style style, text *target); /* linear axes only */
/* Draws one panel. `note` follows the colour scale, as far as there is room. */
void terminal_map(const map_plot *plot, const char *note, terminal_style style, text *target);

#endif
