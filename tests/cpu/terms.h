/* Terms for the kernel tests, made without the problem language, at sizes that fit no vector or block. */
#ifndef PINN_TESTS_CPU_TERMS_H
#define PINN_TESTS_CPU_TERMS_H

#include "term/term.h"

typedef enum integral_kind { NO_INTEGRAL, CONSTANT_INTEGRAL, VARYING_INTEGRAL } integral_kind;

/* The first probe's channels are the value, each first derivative, the Laplacian, and with an order above
 * 2, a mixed derivative of that order. Every output is nonlinear and, if there are any, reads scalars. */
typedef struct term_recipe {
    const char *name;
    int dimension, widths[5]; /* after the input; ends at a 0 */
    activation first, others;
    int order, output_count, scalar_count;
    sampler_kind sampler;
    int attempts;        /* above 0, `place` refuses a good share of the points */
    bool has_companions; /* probes of the same network elsewhere, of a second network, and of a frozen one */
    integral_kind integral;
    int node_count;
} term_recipe;

extern const term_recipe term_recipes[];
extern const int term_recipe_count;

enum { TEST_TABLE_ROWS = 400 };

typedef struct test_term {
    arena memory;
    term term;
    size_t parameter_count;
    double *parameters, *tangent;
} test_term;

/* Free it with arena_free(&built->memory). */
void build_term(const term_recipe *recipe, precision bits, test_term *built);

/* A term without networks, whose points are the table's rows and whose output is op(columns). */
void build_operation(operation op, term_table table, test_term *built);
/* The same, whose outputs are an activation's derivatives at the one column, from order 0 up. */
void build_activation(activation kind, int order, precision bits, term_table table, test_term *built);

#endif
