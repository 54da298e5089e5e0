#include "output/colour.h"

#include <math.h>

enum { KNOT_COUNT = 18 };

/* Every fifteenth entry of the maps by Nathaniel Smith, Stéfan van der Walt and Eric Firing (CC0). */
static const uint32_t KNOTS[][KNOT_COUNT] = {
    [COLOUR_VIRIDIS] = {0x440154, 0x481769, 0x472a7a, 0x433d84, 0x3d4e8a, 0x355e8d, 0x2e6d8e, 0x297b8e,
                        0x23898e, 0x1f978b, 0x21a585, 0x2eb37c, 0x46c06f, 0x65cb5e, 0x89d548, 0xb0dd2f,
                        0xd8e219, 0xfde725},
    [COLOUR_MAGMA] = {0x000004, 0x090720, 0x1a1042, 0x311165, 0x4a1079, 0x621980, 0x792282, 0x912b81,
                      0xaa337d, 0xc23b75, 0xd9466b, 0xec5860, 0xf7725c, 0xfc8e64, 0xfeaa74, 0xfec68a,
                      0xfde2a3, 0xfcfdbf}};

uint32_t colour_at(colour_scale scale, double fraction) {
    double place = fraction * (KNOT_COUNT - 1);
    int knot = place < KNOT_COUNT - 2 ? (int)place : KNOT_COUNT - 2;
    uint32_t colour = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        double from = KNOTS[scale][knot] >> shift & 0xff;
        double to = KNOTS[scale][knot + 1] >> shift & 0xff;
        colour |= (uint32_t)lround(from + (to - from) * (place - knot)) << shift;
    }
    return colour;
}

/* After Okabe and Ito's set, which colour-blind readers can tell apart. Its yellow is too pale for lines. */
uint32_t colour_of_series(int index) {
    static const uint32_t colours[COLOUR_SERIES_COUNT] = {0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7,
                                                          0xe69f00, 0x56b4e9, 0x5d3a9b, 0x777777};
    return index < 0 ? 0 : colours[index % COLOUR_SERIES_COUNT];
}
