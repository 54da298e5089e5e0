/* The assignment problem. */
#ifndef PINN_PDE_CHECK_ASSIGNMENT_H
#define PINN_PDE_CHECK_ASSIGNMENT_H

enum { ASSIGNMENT_MAX_SIZE = 256, ASSIGNMENT_FORBIDDEN = -10000 };

/* The largest sum of one entry from each row and each column of weights[size][size]. */
int assignment_best_total(int size, const int *weights);

#endif
