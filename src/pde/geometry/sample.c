/* Points of a set, on the host. */
#include <string.h>

#include "pde/geometry/geometry.h"

/* An endless sampler refuses an index only after all of its attempts, so a few spare ones are enough. */
enum { SPARE_INDICES = 64 };

pinn_status placement_collect(const placement *placed, size_t wanted, double *points, size_t *found,
                              error *err) {
    size_t width = (size_t)placed->place.output_count - 1;
    size_t scratch_count = (size_t)placed->sampler.dimension + (size_t)placed->place.register_count;
    double *scratch = memory_allocate(scratch_count + width + 1, sizeof *scratch);
    if (!scratch)
        return error_no_memory(err);
    const term source = {.sampler = placed->sampler, .place = placed->place};
    uint64_t end = placed->distinct_count ? placed->distinct_count : 2 * (uint64_t)wanted + SPARE_INDICES;
    *found = 0;
    for (uint64_t index = 0; !placed->is_empty && index < end && *found < wanted; index++) {
        if (!term_place(&source, index, scratch, scratch + scratch_count))
            continue;
        if (points)
            memcpy(points + *found * width, scratch + scratch_count, width * sizeof *points);
        ++*found;
    }
    memory_free(scratch);
    return PINN_OK;
}

pinn_status geometry_sample(problem *source, const point_set *set, const sampling_choice *choice,
                            size_t wanted, double *points, size_t *found, error *err) {
    arena memory = {0};
    placement placed;
    pinn_status status = geometry_place(source, set, choice, &memory, &placed, err);
    if (status == PINN_OK)
        status = placement_collect(&placed, wanted, points, found, err);
    arena_free(&memory);
    return status;
}
