/* Colours, as 0xRRGGBB. */
#ifndef PINN_OUTPUT_COLOUR_H
#define PINN_OUTPUT_COLOUR_H

#include <stdint.h>

/* Both are perceptually uniform, and still read in grey. */
typedef enum colour_scale { COLOUR_VIRIDIS, COLOUR_MAGMA } colour_scale;

uint32_t colour_at(colour_scale scale, double fraction); /* 0 to 1 */

enum { COLOUR_SERIES_COUNT = 8 };

/* Colours for lines, which repeat after COLOUR_SERIES_COUNT. Black for -1. */
uint32_t colour_of_series(int index);

#endif
