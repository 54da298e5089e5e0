#include "device/grid.h"

#include <fenv.h>
#include <stdarg.h>

#include "core/heap.h"
#include "core/state.h"
#include "device/block.h"

static u64 ticks;         /* the clock of all launches */
static u64 shuffle_state; /* runs on through the process, so that each launch has another order */

u64 block_tick(block *running) {
    return running->clock.now = ++ticks;
}

void worker_fault(worker *culprit, const char *format, ...) {
    char problem[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(problem, sizeof problem, format, arguments);
    va_end(arguments);
    const thread *self = &culprit->thread;
    violation("kernel %s, block (%u, %u, %u), thread (%u, %u, %u): %s", culprit->block->launch->kernel->name,
              self->ctaid[0], self->ctaid[1], self->ctaid[2], self->tid[0], self->tid[1], self->tid[2],
              problem);
    longjmp(culprit->block->fault, 1);
}

static void trap(thread *self, const char *reason) {
    worker_fault((worker *)self, "%s", reason);
}

static void fence(thread *self) {
    ((worker *)self)->block->has_fenced = true;
}

static size_t random_below(size_t limit) {
    shuffle_state = shuffle_state * 6364136223846793005U + 1442695040888963407U;
    return (shuffle_state >> 24U) % limit;
}

/* 0 to count - 1, in the order that the settings ask for. */
static size_t *running_order(size_t count) {
    size_t *order = heap_zeroed(count, sizeof *order);
    for (size_t i = 0; i < count; i++) {
        size_t other = settings.order == GPUSIM_SHUFFLED ? random_below(i + 1) : i;
        order[i] = order[other];
        order[other] = settings.order == GPUSIM_REVERSED ? count - 1 - i : i;
    }
    return order;
}

static size_t volume(const u32 extent[3]) {
    return (size_t)extent[0] * extent[1] * extent[2];
}

static void unflatten(size_t index, const u32 extent[3], u32 position[3]) {
    for (int axis = 0; axis < 3; axis++) {
        position[axis] = (u32)(index % extent[axis]);
        index /= extent[axis];
    }
}

/* A thread holds a stack only from its start to its end, so a kernel that never waits needs just one. */
static void start_thread(block *running, thread *self) {
    const grid *launch = running->launch;
    size_t slots = launch->kernel->frame_slots + launch->module->call_slots;
    self->stack =
        running->idle_count ? running->idle_stacks[--running->idle_count] : heap_zeroed(slots, sizeof(slot));
    self->stack_end = self->stack + slots;
    memcpy(self->stack, launch->arguments, launch->kernel->argument_slots * sizeof(slot));
}

static void advance(block *running, size_t index) {
    worker *current = &running->workers[index];
    thread *self = &current->thread;
    if (!self->stack) {
        start_thread(running, self);
    }
    running->clock.thread = (u32)index;
    running->clock.warp_barrier = current->warp_barrier;
    current->state = running->launch->code(self, self->stack);
    if (current->state == THREAD_FINISHED) {
        running->idle_stacks[running->idle_count++] = self->stack;
        self->stack = NULL;
    }
}

static void run_block(block *running, size_t index, const size_t *thread_order) {
    u32 position[3];
    unflatten(index, running->launch->blocks, position);
    for (u32 i = 0; i < running->worker_count; i++) {
        memcpy(running->workers[i].thread.ctaid, position, sizeof position);
        running->workers[i].state = THREAD_READY;
    }
    running->clock.block_start = block_tick(running);
    running->has_fenced = running->has_published = false;
    for (u32 unfinished = running->worker_count; unfinished > 0;) {
        for (u32 i = 0; i < running->worker_count; i++) {
            const worker *next = &running->workers[thread_order[i]];
            if (next->state == THREAD_READY) {
                advance(running, thread_order[i]);
                unfinished -= next->state == THREAD_FINISHED;
            }
        }
        if (unfinished > 0) {
            release_waiting(running);
        }
    }
    running->earlier_blocks_published = running->earlier_blocks_published && running->has_published;
}

static bool run_blocks(block *running, const size_t *block_order, const size_t *thread_order) {
    if (setjmp(running->fault)) {
        return false;
    }
    const u64 launch_start = block_tick(running);
    for (size_t i = 0; i < volume(running->launch->blocks); i++) {
        running->clock.settled = launch_start;
        run_block(running, block_order[i], thread_order);
    }
    return true;
}

static void block_create(block *running, const grid *launch) {
    *running = (block){
        .launch = launch, .worker_count = (u32)volume(launch->threads), .earlier_blocks_published = true};
    running->workers = heap_zeroed(running->worker_count, sizeof *running->workers);
    running->idle_stacks = heap_zeroed(running->worker_count, sizeof(slot *));
    for (u32 i = 0; i < running->worker_count; i++) {
        thread *self = &running->workers[i].thread;
        running->workers[i].block = running;
        *self = (thread){.laneid = i % WARP_SIZE,
                         .warpid = i / WARP_SIZE,
                         .dynamic_smem_size = launch->dynamic_shared_bytes,
                         .globals = launch->globals,
                         .access = checked_access,
                         .fence = fence,
                         .trap = trap};
        unflatten(i, launch->threads, self->tid);
        memcpy(self->ntid, launch->threads, sizeof self->ntid);
        memcpy(self->nctaid, launch->blocks, sizeof self->nctaid);
    }
    running->shared = heap_zeroed(launch->module->shared_count, sizeof *running->shared);
    for (size_t i = 0; i < launch->module->shared_count; i++) {
        running->shared[i].size =
            i == DYNAMIC_SHARED ? launch->dynamic_shared_bytes : launch->module->shared_sizes[i];
    }
}

static void block_free(block *running) {
    for (size_t i = 0; i < running->launch->module->shared_count; i++) {
        free(running->shared[i].bytes);
        history_free(&running->shared[i].past);
    }
    for (u32 i = 0; i < running->worker_count; i++) {
        free(running->workers[i].thread.stack);
    }
    for (size_t i = 0; i < running->idle_count; i++) {
        free(running->idle_stacks[i]);
    }
    free(running->shared);
    free(running->idle_stacks);
    free(running->workers);
}

bool grid_run(const grid *launch) {
    fenv_t host_environment; /* a GPU knows nothing of the host's rounding mode or flags */
    fegetenv(&host_environment);
    fesetenv(FE_DFL_ENV);
    block running;
    block_create(&running, launch);
    size_t *block_order = running_order(volume(launch->blocks));
    size_t *thread_order = running_order(running.worker_count);
    bool succeeded = run_blocks(&running, block_order, thread_order);
    free(thread_order);
    free(block_order);
    block_free(&running);
    fesetenv(&host_environment);
    return succeeded;
}
