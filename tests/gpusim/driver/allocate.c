#include "driver/allocate.h"

#include "device/memory.h"
#include "driver/stream.h"

typedef struct pinned {
    void *bytes;
    size_t size;
} pinned;

static pinned *pinned_blocks;
static size_t pinned_count;

static void count_allocation(void) {
    counters.allocations++;
    counters.live_allocations++;
}

size_t pinned_bytes_from(const void *pointer) {
    for (size_t i = 0; i < pinned_count; i++) {
        size_t offset = (uintptr_t)pointer - (uintptr_t)pinned_blocks[i].bytes;
        if (offset < pinned_blocks[i].size) {
            return pinned_blocks[i].size - offset;
        }
    }
    return 0;
}

static size_t free_bytes(void) {
    size_t used = memory_in_use(current_device());
    return used < settings.memory ? settings.memory - used : 0;
}

CUresult cuMemGetInfo(size_t *free, size_t *total) {
    BEGIN_CALL(IN_CONTEXT);
    *free = free_bytes();
    *total = settings.memory;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    BEGIN_CALL(CREATES | OUTSIDE_CAPTURE);
    if (bytesize == 0) {
        return reject(CUDA_ERROR_INVALID_VALUE, "the size is 0");
    }
    if (bytesize > free_bytes()) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *dptr = memory_allocate(current_device(), bytesize);
    count_allocation();
    return CUDA_SUCCESS;
}

CUresult cuMemFree(CUdeviceptr dptr) {
    BEGIN_CALL(BLOCKS | RELEASES);
    if (!dptr) {
        return CUDA_SUCCESS;
    }
    wait_for_device();
    if (!memory_free(dptr)) {
        return reject(CUDA_ERROR_INVALID_VALUE, "%#llx is not the start of a live allocation", dptr);
    }
    counters.live_allocations--;
    return CUDA_SUCCESS;
}

static CUresult allocate_pinned(void **pointer, size_t size) {
    if (size == 0) {
        return reject(CUDA_ERROR_INVALID_VALUE, "the size is 0");
    }
    *pointer = malloc(size);
    if (!*pointer) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    pinned created = {memset(*pointer, POISON, size), size};
    APPEND(pinned_blocks, pinned_count, created);
    count_allocation();
    return CUDA_SUCCESS;
}

CUresult cuMemAllocHost(void **pp, size_t bytesize) {
    BEGIN_CALL(CREATES | OUTSIDE_CAPTURE);
    return allocate_pinned(pp, bytesize);
}

CUresult cuMemHostAlloc(void **pp, size_t bytesize, unsigned Flags) {
    BEGIN_CALL(CREATES | OUTSIDE_CAPTURE);
    if (Flags & CU_MEMHOSTALLOC_DEVICEMAP) {
        return reject(CUDA_ERROR_NOT_SUPPORTED, "mapped host memory is not simulated");
    }
    return allocate_pinned(pp, bytesize);
}

CUresult cuMemFreeHost(void *p) {
    BEGIN_CALL(BLOCKS | RELEASES);
    if (!p) {
        return CUDA_SUCCESS;
    }
    wait_for_device();
    for (size_t i = 0; i < pinned_count; i++) {
        if (pinned_blocks[i].bytes == p) {
            free(p);
            pinned_blocks[i] = pinned_blocks[--pinned_count];
            counters.live_allocations--;
            return CUDA_SUCCESS;
        }
    }
    return reject(CUDA_ERROR_INVALID_VALUE, "%p is not the start of a live pinned allocation", p);
}
