/* One HTML page that needs no other file and runs no script. Every string is plain text, from anywhere. */
#ifndef PINN_OUTPUT_REPORT_PAGE_H
#define PINN_OUTPUT_REPORT_PAGE_H

#include "base/text.h"
#include "output/plot.h"

/* Starts as {0}. The caller checks and frees the text. */
typedef struct page {
    text html;
    int figure_count;
    const char *closing; /* the end tags of the table or the row of figures that is open */
} page;

typedef enum page_tone { PAGE_GOOD, PAGE_BAD, PAGE_WARNING } page_tone;

void page_begin(page *target, const char *title);
void page_end(page *target);

void page_banner(page *target, page_tone tone, const char *headline, const char *words);
void page_heading(page *target, const char *words);
void page_paragraph(page *target, const char *words);
void page_listing(page *target, const char *summary, const char *contents); /* folded away */

/* Rows follow their table. `kinds` has a letter for each column: 't' for text, 'c' for code and 'n' for a
 * number. `headings` may be NULL. */
void page_table(page *target, const char *kinds, const char *const *headings);
void page_row(page *target, const char *kinds, const char *const *cells);

/* Numbered figures, which flow side by side. */
void page_curves(page *target, const curve_plot *plot, const char *caption);
void page_map(page *target, const map_plot *plot, const char *caption);

#endif
