/* A term is all that a back end knows of a problem. It is plain data. For one index:
 *
 *   1. The sampler gives a point of the unit cube, or a row of a table.
 *   2. `place` turns that into the point's columns (coordinates, normal), and may refuse it.
 *   3. Each probe runs a network on inputs that `feed` computes from the columns.
 *   4. Each integral does step 3 at each of its nodes, and adds up its integrand.
 *   5. `values` turns the columns and the results of steps 3 and 4 into the outputs.
 *
 * Programs run in f64 and networks in the term's precision. In every program but `place`, OP_SCALAR i
 * is entry i of the parameter vector, plus that of the tangent if there is one. */
#ifndef PINN_TERM_TERM_H
#define PINN_TERM_TERM_H

#include "expr/program.h"
#include "nn/channels.h"
#include "nn/network.h"
#include "sampling/sampler.h"

typedef enum precision { PRECISION_F64, PRECISION_F32 } precision;

/* One entry of a network's input layer that is not zero. */
typedef struct probe_feed {
    int channel, feature;
    int output; /* of the body's `feed` program, or -1 for `constant` */
    double constant;
} probe_feed;

typedef struct probe {
    network net;
    channel_plan plan;
    int feed_count;
    const probe_feed *feeds; /* sorted by channel; each channel and feature at most once */
    /* Channel c of the network's output o is OP_INPUT first_input + c*outputs + o. */
    int first_input;
    /* NULL for a network in training, which reads the vectors of the call. Otherwise the host vectors
     * of a finished piece, which `net.offset` indexes; the tangent may be NULL. No gradient reaches them. */
    const double *frozen_parameters, *frozen_tangent;
} probe;

/* One derivative of an output that is not always zero. None is with respect to a frozen probe. */
typedef struct partial {
    int output;
    operation source; /* OP_INPUT or OP_SCALAR */
    int index;
} partial;

typedef struct term_body {
    int column_count;
    program feed; /* reads columns and scalars; no derivative passes through it */
    int probe_count;
    const probe *probes;
    int input_count; /* the probes' results, then the integrals */
    int output_count;
    program values;
    program linearised; /* the outputs, then the partials; empty unless the term is trainable */
    int partial_count;
    const partial *partials; /* sorted by output */
} term_body;

typedef struct term_table {
    size_t row_count;
    int column_count;
    const double *values; /* [row][column] */
} term_table;

/* The sum of the body's one output over the nodes. The body's columns are the outer point's, then the
 * node's; its output includes the quadrature weight. Integrals do not nest. */
typedef struct term_integral {
    term_table nodes;
    term_body body;
    int input; /* the outer body's OP_INPUT that receives the sum */
} term_integral;

typedef struct term {
    precision precision;
    bool is_trainable;
    sampler sampler;
    term_table table; /* for SAMPLER_TABLE */
    /* From the sampler's coordinates to the body's columns, and last, 1 to accept the point or 0. A
     * point that is refused at every attempt has outputs and derivatives of exactly zero. Run without
     * fused multiply-adds, it gives the same bits on every device. */
    program place;
    term_body body;
    int integral_count;
    const term_integral *integrals;
} term;

/* Steps 1 and 2 on the host, for one index. `columns` has room for one more than the body's; `scratch`
 * for sampler.dimension + place.register_count. Returns whether the point was accepted. */
bool term_place(const term *source, uint64_t index, double *scratch, double *columns);

#endif
