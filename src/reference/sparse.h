/* A sparse matrix by rows, built one row at a time. Starts as {0}. */
#ifndef PINN_REFERENCE_SPARSE_H
#define PINN_REFERENCE_SPARSE_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sparse {
    int size, finished_rows, entry_count;
    int *starts, *columns; /* row i is entries starts[i] to starts[i + 1] */
    double *values;
    int *places; /* [column]: its latest entry */
    size_t column_capacity, value_capacity;
    bool failed; /* stays set once memory has run out */
} sparse;

/* Empties it. Its size never changes after the first call. */
void sparse_begin(sparse *matrix, int size);
/* Adds to an entry of the unfinished row. */
void sparse_add(sparse *matrix, int column, double value);
void sparse_end_row(sparse *matrix);
void sparse_multiply(const sparse *matrix, const double *x, double *product);
void sparse_free(sparse *matrix);

#endif
