/* Work is counted, never timed, so that every machine reaches the same answer. The unit is about one
 * multiplication and addition in a sparse matrix. */
#ifndef PINN_REFERENCE_BUDGET_H
#define PINN_REFERENCE_BUDGET_H

#include "reference/clause.h"

typedef struct budget {
    double spent, limit;
    double entries; /* of stencils, held by the present level */
} budget;

/* The most entries in all stencils, in one matrix, or in its factors. */
enum { BUDGET_ENTRIES = 12000000 };

static inline bool budget_is_spent(const budget *work) {
    return work->spent > work->limit;
}

static inline pinn_status budget_spend(budget *work, double amount, error *err) {
    work->spent += amount;
    return budget_is_spent(work) ? no_reference(err, "it needs more work than is allowed") : PINN_OK;
}

/* Running out of room ends the refinement, as running out of work does. */
static inline pinn_status budget_hold(budget *work, double entries, error *err) {
    if (entries <= BUDGET_ENTRIES)
        return PINN_OK;
    work->limit = -1;
    return no_reference(err, "it needs more memory than is allowed");
}

#endif
