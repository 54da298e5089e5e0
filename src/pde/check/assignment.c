/* The Hungarian method: rows join one at a time, each along a shortest augmenting path. */
#include "pde/check/assignment.h"

#include <limits.h>
#include <stdbool.h>

/* The extra column holds the row that is joining. */
enum { SLOTS = ASSIGNMENT_MAX_SIZE + 1, UNMATCHED = -1 };

typedef struct matching {
    int size;
    const int *weights;
    int row_price[SLOTS], column_price[SLOTS];
    int row_of[SLOTS];
    int slack[SLOTS], reached_from[SLOTS];
    bool is_reached[SLOTS];
} matching;

/* Reaches out from the row that is matched to `column`, and returns the nearest new column. */
static int reach_next(matching *m, int column) {
    int row = m->row_of[column];
    int nearest = 0, distance = INT_MAX;
    m->is_reached[column] = true;
    for (int j = 0; j < m->size; j++) {
        if (m->is_reached[j])
            continue;
        int slack = m->row_price[row] + m->column_price[j] - m->weights[row * m->size + j];
        if (slack < m->slack[j]) {
            m->slack[j] = slack;
            m->reached_from[j] = column;
        }
        if (m->slack[j] < distance) {
            distance = m->slack[j];
            nearest = j;
        }
    }
    for (int j = 0; j <= m->size; j++) {
        if (m->is_reached[j]) {
            m->row_price[m->row_of[j]] -= distance;
            m->column_price[j] += distance;
        } else {
            m->slack[j] -= distance;
        }
    }
    return nearest;
}

static void add_row(matching *m, int row) {
    for (int j = 0; j <= m->size; j++) {
        m->slack[j] = INT_MAX;
        m->is_reached[j] = false;
    }
    int column = m->size;
    m->row_of[column] = row;
    while (m->row_of[column] != UNMATCHED)
        column = reach_next(m, column);
    for (; column != m->size; column = m->reached_from[column])
        m->row_of[column] = m->row_of[m->reached_from[column]];
}

int assignment_best_total(int size, const int *weights) {
    matching m = {.size = size, .weights = weights};
    for (int j = 0; j < size; j++)
        m.row_of[j] = UNMATCHED;
    for (int row = 0; row < size; row++)
        add_row(&m, row);
    int total = 0;
    for (int j = 0; j < size; j++)
        total += weights[m.row_of[j] * size + j];
    return total;
}
