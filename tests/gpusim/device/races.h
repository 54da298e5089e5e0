/* Finds accesses to the same bytes that nothing puts in order, whichever order they ran in. */
#ifndef GPUSIM_DEVICE_RACES_H
#define GPUSIM_DEVICE_RACES_H

#include <stdbool.h>
#include <stddef.h>

#include "ptx/thread.h"

enum { WARP_SIZE = 32, MAX_BLOCK_THREADS = 1024 };

/* A thread's view of the clock, which ticks whenever something orders threads. Blocks run one at a time,
 * so the time of an access also tells its launch and its block. */
typedef struct moment {
    u64 now;
    u64 settled;     /* what came before this is in order with the thread */
    u64 block_start; /* what came between `settled` and this belongs to other blocks */
    u64 barrier, warp_barrier;
    u32 thread;
} moment;

/* The latest reads and writes of an array. Starts as {0}. */
typedef struct history {
    struct cell *cells;
    unsigned shift; /* a cell covers as many bytes as the narrowest access so far: 1 << shift */
} history;

typedef struct span {
    size_t offset, size;
} span;

/* Notes an aligned access to an array of `length` bytes. Returns NULL, or what is wrong with it.
 * Reading what was last written before `fresh_from` is wrong too. */
const char *history_record(history *past, size_t length, span bytes, access_kind kind, const moment *when,
                           u64 fresh_from);
void history_free(history *past);

#endif
