/* A layer's weights, [output][input], are a column-major matrix W of inputs by outputs. With A for the
 * layer's input and D for the adjoint of its sums, the sums are A*W, the adjoint of A is D*W', and that of W
 * is A'*D. */
#include "backend/cuda/network.h"

enum { MIN_SLAB_ROWS = 128, SLAB_ALIGNMENT = 4 };

/* One layer's matrices. */
typedef struct layer {
    int number, inputs, outputs;
    bool is_last;
    size_t offset; /* of its weights, from the network's first parameter */
    const char *weights, *biases, *weight_tangents, *bias_tangents;
    char *input, *sums, *activations, *adjoints, *input_adjoints;
} layer;

static bool is_single(const network_pass *pass) {
    return pass->plan->source->precision == PRECISION_F32;
}

/* The number of rows in each layer's matrix. */
static int height(const network_pass *pass) {
    return pass->probe->source->plan.channel_count * (int)pass->view.stride;
}

/* The column of a neuron in the matrix that starts at a row of the scratch. */
static char *column(const network_pass *pass, size_t first_row, int neuron_number) {
    size_t place = first_row * pass->view.stride + (size_t)neuron_number * (size_t)height(pass);
    return (char *)pass->view.network_rows + place * pass->plan->real_size;
}

static const char *network_vector(const network_pass *pass, bool is_tangent) {
    const probe *source = pass->probe->source;
    if (source->frozen_parameters && !is_tangent)
        return pass->plan->data + pass->probe->frozen_parameters;
    if (source->frozen_parameters)
        return source->frozen_tangent ? pass->plan->data + pass->probe->frozen_tangent : NULL;
    const char *vector = is_tangent ? pass->tangent : pass->parameters;
    return vector ? vector + source->net.offset * pass->plan->real_size : NULL;
}

static layer layer_at(const network_pass *pass, int number) {
    const probe_plan *planned = pass->probe;
    const network *net = &planned->source->net;
    layer at = {.number = number,
                .inputs = net->widths[number],
                .outputs = net->widths[number + 1],
                .is_last = number == net->layer_count - 1,
                .offset = network_layer_offset(net, number) - net->offset};
    size_t size = pass->plan->real_size, weight_bytes = (size_t)at.inputs * (size_t)at.outputs * size;
    const char *tangent = network_vector(pass, true);
    at.weights = network_vector(pass, false) + at.offset * size;
    at.biases = at.weights + weight_bytes;
    at.weight_tangents = tangent ? tangent + at.offset * size : NULL;
    at.bias_tangents = tangent ? at.weight_tangents + weight_bytes : NULL;

    int before = 0; /* hidden neurons in the layers before this one's output */
    for (int l = 1; l <= number; l++)
        before += net->widths[l];
    at.input = number == 0 ? column(pass, planned->features, 0)
                           : column(pass, planned->activations, before - at.inputs);
    at.sums = at.is_last ? column(pass, planned->results, 0) : column(pass, planned->sums, before);
    at.activations = column(pass, planned->activations, before);
    at.adjoints = column(pass, planned->adjoints, before);
    at.input_adjoints = number == 0 ? NULL : column(pass, planned->adjoints, before - at.inputs);
    return at;
}

/* target = rows*W + kept*target, or with `transposed`, rows*W'. */
static void multiply(const network_pass *pass, const layer *at, bool transposed, const void *rows,
                     const void *weights, double kept, void *target) {
    gpu *device = pass->device;
    cublasOperation_t form = transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
    int m = height(pass), n = transposed ? at->inputs : at->outputs,
        k = transposed ? at->outputs : at->inputs;
    if (is_single(pass))
        (void)BLAS(device, cublasSgemm, device->blas_handle, CUBLAS_OP_N, form, m, n, k, &(float){1}, rows, m,
                   weights, at->inputs, &(float){(float)kept}, target, m);
    else
        (void)BLAS(device, cublasDgemm, device->blas_handle, CUBLAS_OP_N, form, m, n, k, &(double){1}, rows,
                   m, weights, at->inputs, &kept, target, m);
}

static const layer_kernels *kernels_of(const network_pass *pass, const layer *at, bool has_tangent) {
    const probe *source = pass->probe->source;
    activation kind = source->net.activations[at->number];
    layer_kernels *kernels = &pass->probe->kernels[kind];
    if (has_tangent ? kernels->with_tangent : kernels->forward)
        return kernels;
    kernel_source code = {0};
    source_write_layer(&source->plan, kind, pass->plan->source->precision, has_tangent, &code);
    CUmodule module = gpu_load(pass->device, &code);
    if (has_tangent) {
        kernels->with_tangent = gpu_kernel(pass->device, module, "activate");
    } else {
        kernels->forward = gpu_kernel(pass->device, module, "activate");
        kernels->backward = gpu_kernel(pass->device, module, "activate_back");
    }
    return kernels;
}

static void activate(const network_pass *pass, const layer *at, CUfunction kernel, void *derivatives) {
    layer_arguments call = {.stride = pass->view.stride,
                            .sums = at->sums,
                            .biases = at->biases,
                            .bias_tangents = at->bias_tangents,
                            .coefficients = pass->plan->data + pass->probe->coefficients,
                            .activations = at->activations,
                            .derivatives = derivatives};
    gpu_launch(pass->device, kernel, shape_of_points(pass->view.stride, (size_t)at->outputs), &call);
}

/* Layers take turns with two matrices for their tangents. The last adds its own to the results. */
static void carry_tangent(const network_pass *pass, const layer *at) {
    int widest = pass->probe->widest;
    char *incoming = column(pass, pass->body->tangent_rows, (at->number + 1) % 2 * widest);
    char *outgoing = at->is_last ? at->sums : column(pass, pass->body->tangent_rows, at->number % 2 * widest);
    multiply(pass, at, false, at->input, at->weight_tangents, at->is_last ? 1 : 0, outgoing);
    if (at->number > 0)
        multiply(pass, at, false, incoming, at->weights, 1, outgoing);
    if (!at->is_last)
        activate(pass, at, kernels_of(pass, at, true)->with_tangent, outgoing);
}

void network_forward(const network_pass *pass) {
    for (int l = 0; l < pass->probe->source->net.layer_count; l++) {
        layer at = layer_at(pass, l);
        multiply(pass, &at, false, at.input, at.weights, 0, at.sums);
        if (at.weight_tangents)
            carry_tangent(pass, &at);
        else if (!at.is_last)
            activate(pass, &at, kernels_of(pass, &at, false)->forward, NULL);
    }
}

void network_backward(const network_pass *pass) {
    for (int l = pass->probe->source->net.layer_count - 1; l >= 0; l--) {
        layer at = layer_at(pass, l);
        if (!at.is_last)
            activate(pass, &at, kernels_of(pass, &at, false)->backward, at.adjoints);
        if (l > 0)
            multiply(pass, &at, true, at.adjoints, at.weights, 0, at.input_adjoints);
    }
}

static network_view view_of(const network_pass *pass) {
    const probe_plan *planned = pass->probe;
    const network *net = &planned->source->net;
    return (network_view){.stride = pass->view.stride,
                          .channel_count = (uint32_t)planned->source->plan.channel_count,
                          .neuron_count = (uint32_t)(planned->hidden_neurons + net->widths[net->layer_count]),
                          .neurons = (const void *)(pass->plan->data + planned->neurons),
                          .inputs = column(pass, planned->features, 0),
                          .adjoints = column(pass, planned->adjoints, 0),
                          .offset = net->offset};
}

/* A'*D is a small matrix from a very long sum, which as one product would keep little of a GPU busy. Cut
 * into slabs, it is many products side by side, whose sum is then taken in f64. */
static int slab_count(const network_pass *pass) {
    int count = 1, limit = (int)plan_slab_limit(&pass->probe->source->net), rows = height(pass);
    while (2 * count <= limit && rows % (2 * count * SLAB_ALIGNMENT) == 0 &&
           rows / (2 * count) >= MIN_SLAB_ROWS)
        count *= 2;
    return count;
}

void network_gradient(const network_pass *pass, char *slabs, collect_arguments *collection) {
    gpu *device = pass->device;
    const network *net = &pass->probe->source->net;
    int count = slab_count(pass), leading = height(pass), rows = leading / count;
    long long size = (long long)network_parameter_count(net);
    for (int l = 0; l < net->layer_count; l++) {
        layer at = layer_at(pass, l);
        const void *input = at.input, *adjoints = at.adjoints;
        void *target = slabs + at.offset * pass->plan->real_size;
        if (is_single(pass))
            (void)BLAS(device, cublasSgemmStridedBatched, device->blas_handle, CUBLAS_OP_T, CUBLAS_OP_N,
                       at.inputs, at.outputs, rows, &(float){1}, input, leading, rows, adjoints, leading,
                       rows, &(float){0}, target, at.inputs, size, count);
        else
            (void)BLAS(device, cublasDgemmStridedBatched, device->blas_handle, CUBLAS_OP_T, CUBLAS_OP_N,
                       at.inputs, at.outputs, rows, &(double){1}, input, leading, rows, adjoints, leading,
                       rows, &(double){0}, target, at.inputs, size, count);
    }
    collection->net = view_of(pass);
    collection->slabs = slabs;
    collection->slab_count = (uint32_t)count;
    collection->slab_size = (uint32_t)size;
}

void network_jacobian(const network_pass *pass, double *matrix, size_t leading) {
    uint32_t nodes = (uint32_t)pass->body->node_count;
    jacobian_arguments call = {
        .net = view_of(pass), .row_count = pass->view.count / nodes, .node_count = nodes, .leading = leading};
    call.matrix = matrix;
    size_t threads = (size_t)(pass->probe->widest + 1) * call.row_count;
    gpu_launch(pass->device,
               gpu_fixed_kernel(pass->device, is_single(pass) ? KERNEL_JACOBIAN_F32 : KERNEL_JACOBIAN_F64),
               shape_of_points(threads, call.net.neuron_count), &call);
}
