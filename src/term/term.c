#include "term/term.h"

#include <string.h>

#include "sampling/points.h"

static void draw(const term *source, uint64_t index, int attempt, double *coordinates) {
    const sampler *from = &source->sampler;
    if (from->kind == SAMPLER_TABLE) {
        size_t width = (size_t)source->table.column_count;
        if (width > 0)
            memcpy(coordinates, source->table.values + index * width, width * sizeof(double));
        return;
    }
    for (int axis = 0; axis < from->dimension; axis++)
        coordinates[axis] = sampler_coordinate(from, index, attempt, axis);
}

bool term_place(const term *source, uint64_t index, double *scratch, double *columns) {
    for (int attempt = 0; attempt < source->sampler.attempts; attempt++) {
        draw(source, index, attempt, scratch);
        program_run(&source->place, scratch, NULL, NULL, scratch + source->sampler.dimension, columns);
        if (columns[source->place.output_count - 1] != 0)
            return true;
    }
    return false;
}
