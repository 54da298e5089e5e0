/* Taylor mode: a layer carries its value, in channel 0, and some of its derivatives.
 *
 * A channel is a fixed linear combination of derivatives, so it passes through a linear layer like
 * the value does, without the bias. Through an activation y = s(z), by Faà di Bruno's formula,
 *
 *     y[0] = s(z[0])
 *     y[c] = s'(z[0])*z[c] + the sum, over the products of c, of
 *            coefficient * s^(order)(z[0]) * z[factors[0]] * ... * z[factors[order - 1]]
 */
#ifndef PINN_NN_CHANNELS_H
#define PINN_NN_CHANNELS_H

#include "base/error.h"
#include "base/memory.h"

enum { CHANNEL_MAX_ORDER = 6 };

typedef struct channel_product {
    int channel;
    int order;                      /* 2 to CHANNEL_MAX_ORDER */
    int factors[CHANNEL_MAX_ORDER]; /* ascending; each at least 1 and below `channel` */
    double coefficient;
} channel_product;

/* coefficient * d^order / (d arguments[0] ... d arguments[order - 1]), arguments ascending. */
typedef struct derivative {
    int order;
    int arguments[CHANNEL_MAX_ORDER];
    double coefficient;
} derivative;

typedef struct channel {
    int part_count;
    const derivative *parts; /* to be added up; the value is one part of order 0 */
} channel;

typedef struct channel_plan {
    int channel_count;
    const channel *channels;
    int order; /* the highest derivative of the activation that the forward pass needs */
    int product_count;
    const channel_product *products; /* sorted by channel */
} channel_plan;

/* Plans the wanted channels and those that they need. places[i] receives the number of wanted[i]. */
pinn_status channel_plan_build(int wanted_count, const channel *wanted, arena *owner, channel_plan *plan,
                               int *places, error *err);

#endif
