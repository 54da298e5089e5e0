/* An activation over every channel: a thread for each point (x) of each neuron (y).
 *
 * The includer defines `real`, `derivatives_of`, ACTIVATION, CHANNELS, ORDER and HAS_TANGENT, and goes on to
 * define `forward` and, without a tangent, `backward`: Faà di Bruno's formula, written out. */
#include "backend/cuda/kernels/threads.cuh"
#include "nn/activation.h"

/* __ldg marks what no thread writes, so that its load need not wait for the stores before it. */
struct cell {
    const layer_arguments &call;
    uint64_t start;
    real s[ORDER + 2]; /* the activation and its derivatives */

    __device__ cell(const layer_arguments &call, int order)
        : call(call), start((uint64_t)blockIdx.y * CHANNELS * call.stride + thread_number()) {
        derivatives_of(ACTIVATION, order, sum(0) + ((const real *)call.biases)[blockIdx.y], s);
    }
    __device__ uint64_t place(int channel) const {
        return start + (uint64_t)channel * call.stride;
    }
    __device__ real sum(int channel) const {
        return __ldg((const real *)call.sums + place(channel));
    }
    __device__ real &output(int channel) const {
        return ((real *)call.activations)[place(channel)];
    }
    __device__ real &derivative(int channel) const {
        return ((real *)call.derivatives)[place(channel)];
    }
    __device__ real bias_tangent() const {
        return ((const real *)call.bias_tangents)[blockIdx.y];
    }
    __device__ real coefficient(int product) const {
        return __ldg((const real *)call.coefficients + product);
    }
};

PORTABLE void forward(const cell &at);

KERNEL(BLOCK_THREADS) activate(layer_arguments call) {
    if (thread_number() < call.stride)
        forward(cell(call, ORDER + HAS_TANGENT));
}

#if !HAS_TANGENT
PORTABLE void backward(const cell &at);

KERNEL(BLOCK_THREADS) activate_back(layer_arguments call) {
    if (thread_number() < call.stride)
        backward(cell(call, ORDER + 1));
}
#endif
