#include "device/races.h"

#include "core/heap.h"

/* One access, or several that are not in order among themselves. */
typedef struct visit {
    u64 time : 48;
    u64 thread : 10;
    u64 several_threads : 1;
    u64 several_warps : 1;
    u64 is_atomic : 1;
} visit;

struct cell {
    visit read, write;
};

enum { WIDEST_SHIFT = 3 };

static inline bool is_ordered(visit earlier, const moment *when) {
    if (earlier.time < when->settled) {
        return true;
    }
    if (earlier.time < when->block_start) {
        return false;
    }
    if (earlier.time < when->barrier || (earlier.thread == when->thread && !earlier.several_threads)) {
        return true;
    }
    return earlier.time < when->warp_barrier && !earlier.several_warps &&
           earlier.thread / WARP_SIZE == when->thread / WARP_SIZE;
}

static inline visit joined(visit earlier, const moment *when, bool is_atomic) {
    if (is_ordered(earlier, when)) {
        return (visit){.time = when->now, .thread = when->thread, .is_atomic = is_atomic};
    }
    if (earlier.time >= when->block_start) {
        earlier.time = when->now;
        earlier.several_threads = true;
        earlier.several_warps |= earlier.thread / WARP_SIZE != when->thread / WARP_SIZE;
    }
    return earlier;
}

static inline const char *visit_cell(struct cell *cell, access_kind kind, const moment *when) {
    bool is_atomic = kind == ACCESS_ATOMIC;
    if (!is_ordered(cell->write, when) && !(is_atomic && cell->write.is_atomic)) {
        return cell->write.time < when->block_start ? "races with a write by another block"
                                                    : "races with a write by another thread";
    }
    if (kind == ACCESS_READ) {
        cell->read = joined(cell->read, when, false);
        return NULL;
    }
    if (!is_ordered(cell->read, when)) {
        return cell->read.time < when->block_start ? "races with a read by another block"
                                                   : "races with a read by another thread";
    }
    cell->write = joined(cell->write, when, is_atomic);
    return NULL;
}

static void narrow_cells(history *past, size_t length, size_t size) {
    unsigned shift = size >> WIDEST_SHIFT ? WIDEST_SHIFT : (unsigned)__builtin_ctzll(size);
    size_t count = (length >> shift) + 1;
    struct cell *cells = heap_zeroed(count, sizeof *cells);
    for (size_t i = 0; past->cells && i < count; i++) {
        cells[i] = past->cells[i >> (past->shift - shift)];
    }
    free(past->cells);
    *past = (history){cells, shift};
}

const char *history_record(history *past, size_t length, span bytes, access_kind kind, const moment *when,
                           u64 fresh_from) {
    if (!past->cells || bytes.size >> past->shift == 0) {
        narrow_cells(past, length, bytes.size);
    }
    struct cell *first = past->cells + (bytes.offset >> past->shift);
    for (struct cell *cell = first; cell < first + (bytes.size >> past->shift); cell++) {
        if (kind != ACCESS_WRITE && cell->write.time < fresh_from) {
            return "finds memory that this block has not written";
        }
        const char *problem = visit_cell(cell, kind, when);
        if (problem) {
            return problem;
        }
    }
    return NULL;
}

void history_free(history *past) {
    free(past->cells);
    *past = (history){0};
}
