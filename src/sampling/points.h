/* From a sampler and an index to a point of the unit cube. Compiles as C11 and as CUDA, and gives the
 * same bits on every device.
 *
 * Sobol points are scrambled twice by Owen's nested method, in the hashed form of Laine and Karras: once
 * in the index and once in each coordinate. Both keep every aligned run of 2^k indices a net, so any range,
 * being a few such runs, is well spread. Scrambling the index also makes distant ranges independent, and
 * lets each group of SOBOL_AXES axes use the same direction numbers in an order of its own. */
#ifndef PINN_SAMPLING_POINTS_H
#define PINN_SAMPLING_POINTS_H

#include "sampling/random.h"
#include "sampling/sampler.h"

enum { SOBOL_AXES = 37, SOBOL_MAX_DEGREE = 7 };

#define SAMPLER_STREAM_POINTS 0x8000000000000000ULL
#define SAMPLER_STREAM_ORDER 0xFFFFFFFFFFFFFFFEULL
#define SAMPLER_STREAM_DIGITS 0xFFFFFFFFFFFFFFFFULL

PORTABLE uint64_t bits_reverse(uint64_t bits) {
#ifdef __CUDA_ARCH__
    return __brevll(bits);
#else
    bits = (bits >> 1 & 0x5555555555555555ULL) | (bits & 0x5555555555555555ULL) << 1;
    bits = (bits >> 2 & 0x3333333333333333ULL) | (bits & 0x3333333333333333ULL) << 2;
    bits = (bits >> 4 & 0x0F0F0F0F0F0F0F0FULL) | (bits & 0x0F0F0F0F0F0F0F0FULL) << 4;
    bits = (bits >> 8 & 0x00FF00FF00FF00FFULL) | (bits & 0x00FF00FF00FF00FFULL) << 8;
    bits = (bits >> 16 & 0x0000FFFF0000FFFFULL) | (bits & 0x0000FFFF0000FFFFULL) << 16;
    return bits >> 32 | bits << 32;
#endif
}

/* Flips each bit by a hash of the key and of the bits above it. Once the bits are reversed, sums and
 * products do that, since they carry only upward. */
PORTABLE uint64_t sobol_scramble(uint64_t bits, random_block key) {
    bits = bits_reverse(bits);
    bits ^= bits * 0x9E3779B93D20ADEAULL;
    bits += key.low;
    bits *= key.high | 1;
    bits ^= bits * 0xBF58476D05526C56ULL;
    bits ^= bits * 0x94D049BB53A22864ULL;
    return bits_reverse(bits);
}

/* A point of the plain sequence, in natural order, as a 64-bit fraction. Linear in the index's bits.
 * The axis is below SOBOL_AXES. */
PORTABLE uint64_t sobol_digits(int axis, uint64_t index) {
    /* From axis 1: a primitive polynomial, then the initial direction numbers of Joe and Kuo (2008). */
    static const unsigned char table[SOBOL_AXES - 1][SOBOL_MAX_DEGREE + 1] = {{3, 1},
                                                                              {7, 1, 3},
                                                                              {11, 1, 3, 1},
                                                                              {13, 1, 1, 1},
                                                                              {19, 1, 1, 3, 3},
                                                                              {25, 1, 3, 5, 13},
                                                                              {37, 1, 1, 5, 5, 17},
                                                                              {41, 1, 1, 5, 5, 5},
                                                                              {47, 1, 1, 7, 11, 19},
                                                                              {55, 1, 1, 5, 1, 1},
                                                                              {59, 1, 1, 1, 3, 11},
                                                                              {61, 1, 3, 5, 5, 31},
                                                                              {67, 1, 3, 3, 9, 7, 49},
                                                                              {91, 1, 1, 1, 15, 21, 21},
                                                                              {97, 1, 3, 1, 13, 27, 49},
                                                                              {103, 1, 1, 1, 15, 7, 5},
                                                                              {109, 1, 3, 1, 15, 13, 25},
                                                                              {115, 1, 1, 5, 5, 19, 61},
                                                                              {131, 1, 3, 7, 11, 23, 15, 103},
                                                                              {137, 1, 3, 7, 13, 13, 15, 69},
                                                                              {143, 1, 1, 3, 13, 7, 35, 63},
                                                                              {145, 1, 3, 5, 9, 1, 25, 53},
                                                                              {157, 1, 3, 1, 13, 9, 35, 107},
                                                                              {167, 1, 3, 1, 5, 27, 61, 31},
                                                                              {171, 1, 1, 5, 11, 19, 41, 61},
                                                                              {185, 1, 3, 5, 3, 3, 13, 69},
                                                                              {191, 1, 1, 7, 13, 1, 19, 1},
                                                                              {193, 1, 3, 7, 5, 13, 19, 59},
                                                                              {203, 1, 1, 3, 9, 25, 29, 41},
                                                                              {211, 1, 3, 5, 13, 23, 1, 55},
                                                                              {213, 1, 3, 7, 3, 13, 59, 17},
                                                                              {229, 1, 3, 1, 3, 5, 53, 69},
                                                                              {239, 1, 1, 5, 5, 23, 33, 13},
                                                                              {241, 1, 1, 7, 7, 1, 61, 123},
                                                                              {247, 1, 1, 7, 9, 13, 61, 49},
                                                                              {253, 1, 3, 3, 5, 3, 55, 33}};
    if (axis == 0)
        return bits_reverse(index);
    const unsigned char *row = table[axis - 1];
    int degree = 1;
    while (row[0] >> (degree + 1))
        degree++;
    /* The next `degree` direction numbers, then zeros. Fixed subscripts keep them in registers. */
    uint64_t window[SOBOL_MAX_DEGREE + 1] = {0}, digits = 0;
    PORTABLE_UNROLL
    for (int k = 0; k < SOBOL_MAX_DEGREE; k++)
        window[k] = (uint64_t)row[k + 1] << (63 - k);
    for (; index != 0; index >>= 1) {
        digits ^= index & 1 ? window[0] : 0;
        uint64_t next = window[0] >> degree;
        PORTABLE_UNROLL
        for (int k = 0; k < SOBOL_MAX_DEGREE; k++) {
            next ^= row[0] >> k & 1 ? window[k] : 0;
            window[k] = k == degree - 1 ? next : window[k + 1];
        }
    }
    return digits;
}

PORTABLE random_block sobol_order_key(uint64_t seed, int axis) {
    return random_philox(seed, SAMPLER_STREAM_ORDER, (uint64_t)(axis / SOBOL_AXES));
}

PORTABLE random_block sobol_digit_key(uint64_t seed, int axis) {
    return random_philox(seed, SAMPLER_STREAM_DIGITS, (uint64_t)axis);
}

/* The high half stays, because each bit of an index costs a step in sobol_digits. */
PORTABLE uint64_t sobol_reorder(uint64_t index, random_block order_key) {
    return (index & 0xFFFFFFFF00000000ULL) | (sobol_scramble(index, order_key) & 0xFFFFFFFFULL);
}

PORTABLE double sobol_coordinate(uint64_t seed, uint64_t index, int axis) {
    uint64_t digits = sobol_digits(axis % SOBOL_AXES, sobol_reorder(index, sobol_order_key(seed, axis)));
    return random_fraction(sobol_scramble(digits, sobol_digit_key(seed, axis)));
}

PORTABLE double random_coordinate(uint64_t seed, uint64_t index, int attempt, int axis) {
    return random_uniform(seed, SAMPLER_STREAM_POINTS | (uint64_t)attempt << 32 | (uint64_t)axis, index);
}

PORTABLE double grid_node(const grid_axis *axis, uint64_t node) {
    return ((double)node + axis->start) / axis->divisor;
}

PORTABLE double grid_coordinate(const sampler *source, uint64_t index, int axis) {
    for (int later = source->dimension - 1; later > axis; later--)
        index /= source->axes[later].count;
    return grid_node(&source->axes[axis], index % source->axes[axis].count);
}

/* For every kind but SAMPLER_TABLE. */
PORTABLE double sampler_coordinate(const sampler *source, uint64_t index, int attempt, int axis) {
    if (attempt == 0 && source->kind == SAMPLER_SOBOL)
        return sobol_coordinate(source->seed, index, axis);
    if (attempt == 0 && source->kind == SAMPLER_GRID)
        return grid_coordinate(source, index, axis);
    return random_coordinate(source->seed, index, attempt, axis);
}

#endif
