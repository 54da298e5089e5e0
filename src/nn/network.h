/* The shape of a fully connected network. */
#ifndef PINN_NN_NETWORK_H
#define PINN_NN_NETWORK_H

#include <stddef.h>
#include <stdint.h>

#include "nn/activation.h"

enum { NETWORK_MAX_LAYERS = 33, NETWORK_MAX_WIDTH = 4096 };

/* Layer l maps widths[l] values to widths[l + 1]. All but the last end in activations[l]; there is
 * at least one such layer. In the parameter vector, from `offset`, each layer has its weights
 * [output][input] and then its biases. */
typedef struct network {
    int layer_count;
    int widths[NETWORK_MAX_LAYERS + 1];
    activation activations[NETWORK_MAX_LAYERS];
    size_t offset;
} network;

/* Where a layer's weights start in the parameter vector; with layer_count, where the network ends. */
static inline size_t network_layer_offset(const network *net, int layer) {
    size_t offset = net->offset;
    for (int l = 0; l < layer; l++)
        offset += (size_t)(net->widths[l] + 1) * (size_t)net->widths[l + 1];
    return offset;
}

static inline size_t network_parameter_count(const network *net) {
    return network_layer_offset(net, net->layer_count) - net->offset;
}

#endif
