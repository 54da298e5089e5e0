/* Runs a kernel: one block at a time, and in a block one thread at a time, until it ends or waits. */
#ifndef GPUSIM_DEVICE_GRID_H
#define GPUSIM_DEVICE_GRID_H

#include "ptx/translate.h"

typedef struct grid {
    const ptx_module *module;
    const ptx_kernel *kernel;
    thread_function *code;
    const u64 *globals;
    const slot *arguments; /* the first kernel->argument_slots of each thread's frame */
    u32 blocks[3], threads[3];
    u32 dynamic_shared_bytes;
    int device;
} grid;

/* Stops at the first fault, reports it as a violation, and returns false. */
bool grid_run(const grid *launch);

#endif
