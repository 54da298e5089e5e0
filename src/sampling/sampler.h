/* A sampler is a pure function from a 64-bit index to a point of the unit cube. Compiles as C11 and
 * as CUDA. */
#ifndef PINN_SAMPLING_SAMPLER_H
#define PINN_SAMPLING_SAMPLER_H

typedef enum sampler_kind {
    SAMPLER_SOBOL,  /* scrambled; strictly inside the cube */
    SAMPLER_RANDOM, /* strictly inside the cube */
    SAMPLER_GRID,   /* the last axis runs fastest; indices wrap around */
    SAMPLER_TABLE   /* row `index` of the term's table, as it stands */
} sampler_kind;

/* Node i of an axis is at (i + start)/divisor. */
typedef struct grid_axis {
    unsigned long long count;
    double start, divisor;
} grid_axis;

typedef struct sampler {
    sampler_kind kind;
    int dimension; /* 0 for a single point */
    unsigned long long seed;
    const grid_axis *axes; /* [dimension], for a grid */
    /* How often a point that its term refuses is drawn. Attempt 0 is of `kind`; the others are random
     * in the seed, the index and the attempt. At least 1. */
    int attempts;
} sampler;

#endif
