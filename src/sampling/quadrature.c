#include "sampling/quadrature.h"

#include <math.h>

enum { MOST_NEWTON_STEPS = 8 };

/* The outermost node of the tanh-sinh rule is then about 1e-60 from the end. */
static const double TANH_SINH_REACH = 4.5;

/* The Legendre polynomial of this degree at cos(angle), and its derivative in the angle. */
static double legendre(int degree, double angle, double *slope) {
    double x = cos(angle), value = x, before = 1;
    for (int k = 2; k <= degree; k++) {
        double next = ((2 * k - 1) * x * value - (k - 1) * before) / k;
        before = value;
        value = next;
    }
    *slope = degree * (x * value - before) / sin(angle);
    return value;
}

static quadrature_node at_angle(double angle, double weight) {
    double sine = sin(angle / 2), cosine = cos(angle / 2);
    return (quadrature_node){sine * sine, cosine * cosine, weight};
}

static quadrature_node gauss_node(int count, int i) {
    double angle = M_PI * (i + 0.75) / (count + 0.5), slope = 1, change = 1;
    for (int step = 0; step < MOST_NEWTON_STEPS && fabs(change) > 1e-15; step++) {
        change = legendre(count, angle, &slope) / slope;
        angle -= change;
    }
    return at_angle(angle, 1 / (slope * slope));
}

static quadrature_node cosine_node(int count, int i) {
    quadrature_node plain = gauss_node(count, i);
    double angle = M_PI * plain.position;
    return at_angle(angle, plain.weight * M_PI_2 * sin(angle));
}

static quadrature_node tanh_sinh_node(int count, int i) {
    double step = 2 * TANH_SINH_REACH / count, t = (i + 0.5) * step - TANH_SINH_REACH;
    double odds = exp(M_PI * sinh(t)), position = odds / (1 + odds), remainder = 1 / (1 + odds);
    return (quadrature_node){position, remainder, step * M_PI * cosh(t) * position * remainder};
}

void quadrature_rule(quadrature_kind kind, int count, quadrature_node *nodes) {
    for (int i = 0; 2 * i < count; i++) {
        quadrature_node node = kind == QUADRATURE_GAUSS    ? gauss_node(count, i)
                               : kind == QUADRATURE_COSINE ? cosine_node(count, i)
                                                           : tanh_sinh_node(count, i);
        nodes[i] = node;
        nodes[count - 1 - i] = (quadrature_node){node.remainder, node.position, node.weight};
    }
}
