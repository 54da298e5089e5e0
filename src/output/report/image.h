#ifndef PINN_OUTPUT_REPORT_IMAGE_H
#define PINN_OUTPUT_REPORT_IMAGE_H

#include "base/text.h"
#include "output/colour.h"

/* Appends a PNG of pixels[row][column], which are fractions of the scale, or NaN for transparent. */
void image_append_png(text *file, const double *pixels, int width, int height, colour_scale scale);

#endif
