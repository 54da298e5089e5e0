/* A term as the CPU runs it: tile sizes, tables for the kernels, and the layout of a worker's scratch.
 *
 * A tile is a run of points that goes through the networks and back while it is in cache. A "lane array"
 * holds one f64 for each point of a tile. Fields named `..._at` are byte offsets into the scratch. */
#ifndef PINN_BACKEND_CPU_PLAN_H
#define PINN_BACKEND_CPU_PLAN_H

#include "backend/backend.h"
#include "backend/cpu/sizes.h"
#include "sampling/points.h"

enum {
    TILE_LINE = 64,        /* bytes; a tile is a whole number of such lines of the term's precision */
    TILE_MAX_POINTS = 256, /* the most points in a tile */
    SPARE_LAYERS = 4,      /* two for values or adjoints, and two for tangents */
    INDEX_BITS = 64
};

typedef struct planned_probe {
    const probe *source;
    int channel_count;
    size_t parameter_count;
    size_t layer_offsets[NETWORK_MAX_LAYERS]; /* from the network's first weight */
    /* In the term's precision. The first two start at the network's first weight, and may be NULL. */
    const void *frozen_weights, *frozen_tangent, *coefficients;
    /* Most terms need first derivatives and one weighted Laplacian. Then this has, for each channel, the
     * weight of its square in the last channel; otherwise it is NULL. In the term's precision too. */
    const void *squares;
    const int *product_ends;     /* [channel]: where its products end */
    const int *feed_ends;        /* [channel]: where its feeds end */
    const int *feeds_by_feature; /* the feeds' numbers, sorted by feature */
    const int *feature_ends;     /* [feature]: where its feeds end in that list */
    size_t feeds_at;
    size_t kept_at; /* each hidden layer before and after its activation, for the reverse pass */
} planned_probe;

typedef struct planned_body {
    const term_body *source;
    int tile;          /* points */
    int partial_count; /* 0 unless the term is trainable */
    const program *linearised;
    planned_probe *probes;
    double forward_cost; /* multiply-adds a point, roughly */
    size_t columns_at, live_at, registers_at, inputs_at, adjoints_at, seeds_at;
} planned_body;

typedef struct planned_integral {
    const term_integral *source;
    planned_body body;
    const double *nodes; /* [column][node] */
    /* One that does not depend on the outer point is summed once for each call, into these. */
    bool is_constant;
    double value, *gradient; /* [parameter_extent] */
} planned_integral;

struct planned_term {
    arena memory;
    const term *source;
    planned_body body;
    planned_integral *integrals;
    size_t parameter_extent; /* one past the last parameter that it reads */
    size_t scratch_bytes, spare_at[SPARE_LAYERS], coordinates_at;
    size_t gradient_at;                          /* that of an integral at one outer point */
                                                 /* For a Sobol sampler. */
    const uint64_t *directions;                  /* [axis in a group][bit of the index] */
    const random_block *order_keys, *digit_keys; /* [axis] */
};

/* NULL if memory runs out. */
planned_term *cpu_plan_create(const term *source);
void cpu_plan_free(planned_term *plan); /* takes NULL */

#endif
