#include "reference/sparse.h"

#include "base/memory.h"

void sparse_begin(sparse *matrix, int size) {
    if (!matrix->starts && !matrix->failed) {
        matrix->starts = memory_allocate((size_t)size + 1, sizeof *matrix->starts);
        matrix->places = memory_allocate(size, sizeof *matrix->places);
        matrix->failed = !matrix->starts || !matrix->places;
    }
    matrix->size = size;
    matrix->finished_rows = matrix->entry_count = 0;
}

void sparse_add(sparse *matrix, int column, double value) {
    if (matrix->failed)
        return;
    int place = matrix->places[column];
    if (place >= matrix->starts[matrix->finished_rows] && place < matrix->entry_count &&
        matrix->columns[place] == column) {
        matrix->values[place] += value;
        return;
    }
    size_t needed = (size_t)matrix->entry_count + 1;
    if (needed > matrix->value_capacity &&
        !(memory_reserve((void *)&matrix->columns, &matrix->column_capacity, needed, sizeof(int)) &&
          memory_reserve((void *)&matrix->values, &matrix->value_capacity, needed, sizeof(double)))) {
        matrix->failed = true;
        return;
    }
    place = matrix->places[column] = matrix->entry_count++;
    matrix->columns[place] = column;
    matrix->values[place] = value;
}

void sparse_end_row(sparse *matrix) {
    if (!matrix->failed)
        matrix->starts[++matrix->finished_rows] = matrix->entry_count;
}

void sparse_multiply(const sparse *matrix, const double *x, double *product) {
    for (int i = 0; i < matrix->size; i++) {
        double sum = 0;
        for (int e = matrix->starts[i]; e < matrix->starts[i + 1]; e++)
            sum += matrix->values[e] * x[matrix->columns[e]];
        product[i] = sum;
    }
}

void sparse_free(sparse *matrix) {
    memory_free(matrix->starts);
    memory_free(matrix->places);
    memory_free(matrix->columns);
    memory_free(matrix->values);
}
