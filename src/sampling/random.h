/* Counter-based random numbers: each is a pure function of a seed, a stream and an index. The generator
 * is Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Compiles as C11 and as CUDA.
 *
 * Streams from 2^63 up belong to the samplers. */
#ifndef PINN_SAMPLING_RANDOM_H
#define PINN_SAMPLING_RANDOM_H

#include "base/portable.h"

typedef struct random_block {
    uint64_t low, high;
} random_block;

/* The seed is Philox's key, and the index and the stream are its counter, low words first. */
PORTABLE random_block random_philox(uint64_t seed, uint64_t stream, uint64_t index) {
    uint32_t key0 = (uint32_t)seed, key1 = (uint32_t)(seed >> 32);
    uint32_t word0 = (uint32_t)index, word1 = (uint32_t)(index >> 32);
    uint32_t word2 = (uint32_t)stream, word3 = (uint32_t)(stream >> 32);
    PORTABLE_UNROLL
    for (int pass = 0; pass < 10; pass++) {
        uint64_t first = (uint64_t)0xD2511F53U * word0, second = (uint64_t)0xCD9E8D57U * word2;
        word0 = (uint32_t)(second >> 32) ^ word1 ^ key0;
        word1 = (uint32_t)second;
        word2 = (uint32_t)(first >> 32) ^ word3 ^ key1;
        word3 = (uint32_t)first;
        key0 += 0x9E3779B9U;
        key1 += 0xBB67AE85U;
    }
    random_block block = {(uint64_t)word1 << 32 | word0, (uint64_t)word3 << 32 | word2};
    return block;
}

PORTABLE uint64_t random_bits(uint64_t seed, uint64_t stream, uint64_t index) {
    return random_philox(seed, stream, index).low;
}

/* The middle of the cell of width 2^-52 that the leading bits name: exact, and never 0 or 1. */
PORTABLE double random_fraction(uint64_t bits) {
    return ((double)(long long)(bits >> 12) + 0.5) * (1.0 / 4503599627370496.0);
}

/* Strictly between 0 and 1, and the same bits on every device. */
PORTABLE double random_uniform(uint64_t seed, uint64_t stream, uint64_t index) {
    return random_fraction(random_bits(seed, stream, index));
}

/* Standard normal, by Box and Muller's method. Its last bits depend on the device's log and cos. */
PORTABLE double random_normal(uint64_t seed, uint64_t stream, uint64_t index) {
    random_block block = random_philox(seed, stream, index);
    return sqrt(-2 * log(random_fraction(block.low))) * cos(2 * PORTABLE_PI * random_fraction(block.high));
}

#endif
