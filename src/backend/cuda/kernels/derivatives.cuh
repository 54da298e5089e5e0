/* From a finished reverse pass to a gradient or to rows of a Jacobian. The includer defines `real`. */
#include "backend/cuda/kernels/threads.cuh"

/* The rows of a neuron's channels. */
PORTABLE const real *rows_of(const network_view &net, const void *rows, uint32_t number) {
    return (const real *)rows + (uint64_t)number * net.channel_count * net.stride;
}

PORTABLE void add_weights(const collect_arguments &call, neuron into) {
    for (uint32_t i = threadIdx.x; i < into.input_count; i += blockDim.x) {
        const real *parts = (const real *)call.slabs + into.weights + i;
        double sum = 0;
        for (uint32_t slab = 0; slab < call.slab_count; slab++)
            sum += parts[(uint64_t)slab * call.slab_size];
        call.gradient[call.net.offset + into.weights + i] += sum;
    }
}

/* Adds one chunk's part to the totals, in f64: a block for each neuron, then one for each tally. */
KERNEL(MAX_SUM_THREADS) collect(collect_arguments call) {
    double share, *total;
    if (blockIdx.x < call.net.neuron_count) {
        neuron into = call.net.neurons[blockIdx.x];
        add_weights(call, into);
        share = share_of(rows_of(call.net, call.net.adjoints, blockIdx.x), call.net.stride);
        total = call.gradient + call.net.offset + into.bias;
    } else {
        const tally_view &tallies = call.tallies;
        uint32_t row = blockIdx.x - call.net.neuron_count;
        share = share_of(tallies.rows + (uint64_t)row * tallies.stride, tallies.stride);
        total = row < tallies.loss_count ? call.losses + row
                                         : call.gradient + tallies.scalars[row - tallies.loss_count];
    }
    double sum = block_sum(share);
    if (threadIdx.x == 0)
        *total += sum;
}

/* The derivative of a row with respect to one weight of a neuron, or after the last, its bias. */
PORTABLE double row_derivative(const jacobian_arguments &call, uint32_t number, neuron into, uint32_t input,
                               uint32_t row) {
    const network_view &net = call.net;
    const real *adjoints = rows_of(net, net.adjoints, number);
    const real *inputs = rows_of(net, net.inputs, into.first_input + input);
    double sum = 0;
    for (uint32_t point = row * call.node_count; point < (row + 1) * call.node_count; point++) {
        real part = 0;
        if (input == into.input_count)
            part = adjoints[point];
        else
            for (uint32_t at = point; at < net.channel_count * net.stride; at += net.stride)
                part += adjoints[at] * inputs[at];
        sum += part;
    }
    return sum;
}

/* Adds to the matrix. Along x, the rows for each of a neuron's parameters in turn; along y, the neurons. */
KERNEL(BLOCK_THREADS) add_jacobian(jacobian_arguments call) {
    uint32_t input = (uint32_t)thread_number() / call.row_count;
    uint32_t row = (uint32_t)thread_number() % call.row_count;
    for (uint32_t number = blockIdx.y; number < call.net.neuron_count; number += gridDim.y) {
        neuron into = call.net.neurons[number];
        if (input > into.input_count)
            continue;
        uint64_t column = call.net.offset + (input < into.input_count ? into.weights + input : into.bias);
        call.matrix[column * call.leading + row] += row_derivative(call, number, into, input, row);
    }
}
