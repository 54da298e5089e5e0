/* A context, a stream and a module, for tests that link the simulator directly. */
#ifndef GPUSIM_TESTS_RIG_H
#define GPUSIM_TESTS_RIG_H

#include <cuda.h>
#include <stdbool.h>

#include "gpusim.h"
#include "support/check.h"

#define LENGTH(array) (sizeof(array) / sizeof(array)[0])
#define assert_succeeds(call) assert_int_equal(call, 0)

typedef struct test_rig {
    const gpusim *sim;
    CUcontext context;
    CUstream stream; /* not ordered with the legacy stream */
    CUmodule module;
    CUdeviceptr allocations[256];
    size_t allocation_count;
} test_rig;

extern test_rig rig;

/* CMocka group fixtures. Closing frees the module and what device_array made. */
int rig_open(void **state);
int rig_close(void **state);

/* Replaces the rig's module with a file of this folder, compiled by NVRTC for a compute capability. */
void rig_load(const char *file, int capability);

/* Device memory holding a copy of `contents`, or as it comes if that is NULL. */
CUdeviceptr device_array(const void *contents, size_t size);
void download(void *host, CUdeviceptr array, size_t size);

static inline void *as_pointer(CUdeviceptr address) {
    union {
        CUdeviceptr address;
        void *pointer;
    } both = {address};
    return both.pointer;
}

CUfunction kernel_named(const char *name);

/* Launches a kernel that takes up to two pointers, without waiting for it. */
CUresult launch(const char *name, unsigned blocks, unsigned threads, CUdeviceptr first, CUdeviceptr second);

void begin_capture(void);
CUgraphExec end_capture(void);

/* Asserts that a call failed with exactly one violation, which has these words, and forgives it. */
#define assert_caught(call, words) check_caught((int)(call), words, __FILE__, __LINE__)
void check_caught(int status, const char *words, const char *file, int line);

/* Ends a capture that a planted bug has broken. */
void assert_capture_broken(void);

#endif
