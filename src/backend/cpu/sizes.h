/* Arithmetic on sizes. */
#ifndef PINN_BACKEND_CPU_SIZES_H
#define PINN_BACKEND_CPU_SIZES_H

#include <stddef.h>

static inline size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t greatest(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t blocks_in(size_t count, size_t block) {
    return (count + block - 1) / block;
}

static inline size_t round_up(size_t count, size_t block) {
    return blocks_in(count, block) * block;
}

#endif
