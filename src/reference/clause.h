/* A problem's statements in the form that a grid can take: one residual each, with every boundary split
 * into the faces of the box. */
#ifndef PINN_REFERENCE_CLAUSE_H
#define PINN_REFERENCE_CLAUSE_H

#include "expr/program.h"
#include "pde/problem.h"

enum { MAX_AXES = 2, MAX_VARIABLES = MAX_AXES + 1, MAX_ORDER = 6 };
enum { SIDE_LOWER, SIDE_UPPER, SIDE_COUNT };

typedef unsigned variable_set; /* bit v stands for variable v */

static inline variable_set only(int v) {
    return v < 0 ? 0 : 1U << (unsigned)v;
}

static inline double variable_length(const variable *range) {
    return range->upper - range->lower;
}

/* Where an expression reads the unknowns along one variable. A set of these bits. */
enum { READS_LOWER = 1, READS_UPPER = 2, READS_IN_PLACE = 4, READS_ELSEWHERE = 8 };

typedef struct clause {
    const char *name;
    expr residual, where;
    bool is_equation;  /* written as one, and over the interior */
    bool is_repeat;    /* an earlier clause fixes the same value */
    variable_set free; /* what it varies with */
    int field_count;
    const expr *fields; /* those inside integrals too */
    unsigned reads[MAX_VARIABLES];
    program selector; /* of `where` */
    double *registers;
} clause;

#define no_reference(err, ...) error_set(err, PINN_NO_REFERENCE, __VA_ARGS__)

/* The statements, then the conditions that an ansatz builds in. Refuses what no box can hold. */
pinn_status clauses_collect(problem *source, arena *owner, int *count, clause **clauses, error *err);

/* Whether `where` holds just inside the box from this point, so that a corner belongs to both its faces. */
bool clause_applies(const problem *source, const clause *given, const double *point);

/* The highest derivative of unknown k in variable v, or -1 if the unknown is absent. k or v may be -1 for
 * any. */
int clause_order(const problem *source, const clause *given, int k, int v);

/* Which argument of unknown k the variable is, or -1. */
int unknown_argument(const problem *source, int k, int v);

/* Unknown k, differentiated `order` times in variable v, at its own arguments. */
expr unknown_derivative(problem *source, int k, int v, int order);

/* The nodes of `e` that are fields, and integrals too if asked. NULL without memory. */
const expr *list_operands(expr_pool *pool, expr e, bool with_integrals, arena *owner, int *count);

/* `e` with a constant for every field. */
expr fields_replaced(expr_pool *pool, expr e, double value);

/* The value of `e` at a point, with `field_value` for every field. NaN if that is not a number. */
double sample_expression(problem *source, expr e, const double *point, double field_value);

#endif
