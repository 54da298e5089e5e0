#include "backend/cpu/threads.h"

#include <math.h>
#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static const double MAX_CREDIT = 0.02; /* seconds */
static const double PENALTY = 20;      /* seconds alone for each second lost */
static const double MAX_PAUSE = 0.5;

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Alone, the caller would have needed the processor time that all workers spent on items. */
static void settle(thread_pool *pool, double start, double busy) {
    double now = seconds(CLOCK_MONOTONIC);
    pool->credit = fmin(pool->credit + busy - (now - start), MAX_CREDIT);
    if (pool->credit < 0) {
        pool->alone_until = now + fmin(-PENALTY * pool->credit, MAX_PAUSE);
        pool->credit = 0;
    }
}

void pool_run(thread_pool *pool, size_t count, pool_item run, void *context) {
    int threads = count < (size_t)pool->size ? (int)count : pool->size;
    double start = threads > 1 ? seconds(CLOCK_MONOTONIC) : 0;
    if (threads <= 1 || start < pool->alone_until) {
        for (size_t item = 0; item < count; item++)
            run(context, 0, item);
        return;
    }
    atomic_size_t next = 0;
    double busy = 0;
    /* Always the whole pool: OpenMP ends and starts threads when the size of a team changes. */
#pragma omp parallel num_threads(pool->size) reduction(+ : busy)
    if (omp_get_thread_num() < threads) {
        double began = seconds(CLOCK_THREAD_CPUTIME_ID);
        for (size_t item = next++; item < count; item = next++)
            run(context, omp_get_thread_num(), item);
        busy += seconds(CLOCK_THREAD_CPUTIME_ID) - began;
    }
    settle(pool, start, busy);
}

/* The cores' worth of time that a container may use, or 0 for no limit. */
static double cpu_quota(void) {
    char line[64];
    FILE *file = fopen("/sys/fs/cgroup/cpu.max", "re");
    if (!file)
        return 0;
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    if (!rest)
        return 0;
    double allowed = (double)strtol(line, &rest, 10), period = (double)strtol(rest, NULL, 10);
    return period > 0 ? allowed / period : 0;
}

int pool_default_size(void) {
    int size = omp_get_max_threads();
    double quota = ceil(cpu_quota());
    return quota >= 1 && quota < size ? (int)quota : size;
}
