/* Rules for integrals over [0, 1]. */
#ifndef PINN_SAMPLING_QUADRATURE_H
#define PINN_SAMPLING_QUADRATURE_H

typedef enum quadrature_kind {
    QUADRATURE_GAUSS,    /* Gauss-Legendre, for an integrand that is smooth up to the ends */
    QUADRATURE_COSINE,   /* Gauss in u, with x = (1 - cos(pi*u))/2: for half-integer powers at the ends */
    QUADRATURE_TANH_SINH /* for any power above -0.8, or a logarithm, at the ends */
} quadrature_kind;

enum { QUADRATURE_KIND_COUNT = 3 };

typedef struct quadrature_node {
    double position;
    double remainder; /* 1 - position, without the rounding */
    double weight;
} quadrature_node;

/* Fills `count` nodes, in ascending order. */
void quadrature_rule(quadrature_kind kind, int count, quadrature_node *nodes);

#endif
