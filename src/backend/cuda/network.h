/* One probe's network over one chunk: the layers' products by cuBLAS, the activations by kernels. */
#ifndef PINN_BACKEND_CUDA_NETWORK_H
#define PINN_BACKEND_CUDA_NETWORK_H

#include "backend/cuda/plan.h"

typedef struct network_pass {
    gpu *device;
    const term_plan *plan;
    const body_plan *body;
    probe_plan *probe;
    body_view view;
    const char *parameters, *tangent; /* the whole vectors of the call, in the term's precision */
} network_pass;

/* From the features to the results, which lack the last biases. */
void network_forward(const network_pass *pass);

/* From the seeds to the adjoints of every layer. */
void network_backward(const network_pass *pass);

/* After the reverse pass: leaves the weights' gradient in `slabs`, and fills in the network's part of
 * `collection`. */
void network_gradient(const network_pass *pass, char *slabs, collect_arguments *collection);

/* After the reverse pass: adds to one row of the matrix for each of the term's points. */
void network_jacobian(const network_pass *pass, double *matrix, size_t leading);

#endif
