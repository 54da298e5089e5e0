/* Copies and fills. Each is a rectangle of bytes; the one-dimensional ones have a single row. */
#include "device/memory.h"
#include "driver/allocate.h"
#include "driver/stream.h"

typedef enum side_kind {
    SIDE_DEVICE,
    SIDE_PAGEABLE,
    SIDE_PINNED,
    SIDE_STAGED, /* pageable memory, read when the copy was issued */
    SIDE_PATTERN /* the value of a fill */
} side_kind;

typedef struct side {
    side_kind kind;
    CUdeviceptr address;
    const unsigned char *host;
    size_t pitch;
} side;

typedef struct transfer {
    side to, from;
    size_t width, height;
    size_t element; /* the size of a fill's value, and otherwise 1 */
    unsigned pattern;
    unsigned char staged[];
} transfer;

static side on_device(CUdeviceptr address, size_t pitch) {
    return (side){.kind = SIDE_DEVICE, .address = address, .pitch = pitch};
}

static side on_host(const void *host, size_t pitch) {
    return (side){
        .kind = pinned_bytes_from(host) ? SIDE_PINNED : SIDE_PAGEABLE, .host = host, .pitch = pitch};
}

static bool is_on_host(side end) {
    return end.kind != SIDE_DEVICE && end.kind != SIDE_PATTERN;
}

static size_t extent(const transfer *job, side end) {
    return (job->height - 1) * end.pitch + job->width;
}

static const char *side_problem(const transfer *job, side end, int device, location *place) {
    if (end.kind != SIDE_PATTERN && (end.pitch < job->width || end.pitch % job->element != 0)) {
        return "has a pitch that does not fit its rows";
    }
    switch (end.kind) {
    case SIDE_DEVICE:
        return memory_locate(device, end.address, extent(job, end), job->element, place);
    case SIDE_PINNED:
        return extent(job, end) > pinned_bytes_from(end.host) ? "is freed or out of bounds" : NULL;
    case SIDE_PAGEABLE:
        return !end.host || is_device_address((uintptr_t)end.host) ? "is not host memory" : NULL;
    default:
        return NULL;
    }
}

static bool check_sides(const transfer *job, const char *name, int device, location *to, location *from) {
    const char *to_problem = side_problem(job, job->to, device, to);
    const char *from_problem = side_problem(job, job->from, device, from);
    if (to_problem || from_problem) {
        violation("%s: the %s %s", name, to_problem ? "destination" : "source",
                  to_problem ? to_problem : from_problem);
    }
    return !to_problem && !from_problem;
}

static bool run_transfer(const work *self) {
    const transfer *job = self->arguments;
    location to_place = {0};
    location from_place = {0};
    if (!check_sides(job, self->name, self->device, &to_place, &from_place)) {
        return false;
    }
    unsigned char *to = to_place.owner ? memory_bytes(to_place) : (unsigned char *)job->to.host;
    const unsigned char *from = from_place.owner ? memory_bytes(from_place) : job->from.host;
    for (size_t row = 0; row < job->height; row++) {
        unsigned char *target = to + row * job->to.pitch;
        if (job->from.kind != SIDE_PATTERN) {
            memmove(target, from + row * job->from.pitch, job->width);
            continue;
        }
        for (size_t i = 0; i < job->width; i++) {
            target[i] = (unsigned char)(job->pattern >> (8 * (i & (job->element - 1))));
        }
    }
    return true;
}

static transfer *freeze(const transfer *job) {
    size_t staged = job->from.kind == SIDE_PAGEABLE ? job->width * job->height : 0;
    transfer *frozen = memcpy(heap_zeroed(sizeof *job + staged, 1), job, sizeof *job);
    if (staged) {
        for (size_t row = 0; row < job->height; row++) {
            memcpy(frozen->staged + row * job->width, job->from.host + row * job->from.pitch, job->width);
        }
        frozen->from = (side){.kind = SIDE_STAGED, .host = frozen->staged, .pitch = job->width};
    }
    return frozen;
}

static bool overlaps_itself(const transfer *job) {
    return job->height == 1 && job->to.kind == SIDE_DEVICE && job->from.kind == SIDE_DEVICE &&
           job->to.address < job->from.address + job->width &&
           job->from.address < job->to.address + job->width;
}

static CUresult submit(CUstream stream, const transfer *job) {
    if (job->width == 0 || job->height == 0) {
        return CUDA_SUCCESS;
    }
    location unused;
    if (!check_sides(job, call_name(), current_device(), &unused, &unused)) {
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (overlaps_itself(job)) {
        return reject(CUDA_ERROR_INVALID_VALUE, "the source and the destination overlap");
    }
    if ((job->to.kind == SIDE_PAGEABLE || job->from.kind == SIDE_PAGEABLE) && stream_is_capturing(stream)) {
        break_captures();
        return reject(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED,
                      "a copy of pageable memory blocks, during capture");
    }
    int64_t bytes = (int64_t)(job->width * job->height);
    work_cost cost = {.bytes_to_device = is_on_host(job->from) && !is_on_host(job->to) ? bytes : 0,
                      .bytes_to_host = is_on_host(job->to) && !is_on_host(job->from) ? bytes : 0};
    return stream_submit(stream, (work){.run = run_transfer,
                                        .arguments = freeze(job),
                                        .cost = cost,
                                        .fills_pageable_memory = job->to.kind == SIDE_PAGEABLE});
}

static CUresult copy(CUstream stream, side to, side from, size_t width, size_t height) {
    return submit(stream,
                  &(transfer){.to = to, .from = from, .width = width, .height = height, .element = 1});
}

static CUresult copy_row(CUstream stream, side to, side from) {
    return copy(stream, to, from, to.pitch, 1);
}

static CUresult then_wait(CUresult status) {
    return status == CUDA_SUCCESS ? wait_for_stream(NULL) : status;
}

CUresult cuMemcpyHtoD(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount) {
    BEGIN_CALL(BLOCKS);
    return then_wait(copy_row(NULL, on_device(dstDevice, ByteCount), on_host(srcHost, ByteCount)));
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
    BEGIN_CALL(BLOCKS);
    return then_wait(copy_row(NULL, on_host(dstHost, ByteCount), on_device(srcDevice, ByteCount)));
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr dstDevice, const void *srcHost, size_t ByteCount, CUstream hStream) {
    BEGIN_CALL(IN_CONTEXT);
    return copy_row(hStream, on_device(dstDevice, ByteCount), on_host(srcHost, ByteCount));
}

CUresult cuMemcpyDtoHAsync(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream) {
    BEGIN_CALL(IN_CONTEXT);
    return copy_row(hStream, on_host(dstHost, ByteCount), on_device(srcDevice, ByteCount));
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr dstDevice, CUdeviceptr srcDevice, size_t ByteCount, CUstream hStream) {
    BEGIN_CALL(IN_CONTEXT);
    return copy_row(hStream, on_device(dstDevice, ByteCount), on_device(srcDevice, ByteCount));
}

static side corner(CUmemorytype type, const void *host, CUdeviceptr address, size_t offset, size_t pitch) {
    return type == CU_MEMORYTYPE_HOST ? on_host((const unsigned char *)host + offset, pitch)
                                      : on_device(address + offset, pitch);
}

CUresult cuMemcpy2DAsync(const CUDA_MEMCPY2D *pCopy, CUstream hStream) {
    BEGIN_CALL(IN_CONTEXT);
    side to = corner(pCopy->dstMemoryType, pCopy->dstHost, pCopy->dstDevice,
                     pCopy->dstY * pCopy->dstPitch + pCopy->dstXInBytes, pCopy->dstPitch);
    side from = corner(pCopy->srcMemoryType, pCopy->srcHost, pCopy->srcDevice,
                       pCopy->srcY * pCopy->srcPitch + pCopy->srcXInBytes, pCopy->srcPitch);
    return copy(hStream, to, from, pCopy->WidthInBytes, pCopy->Height);
}

static CUresult fill(CUstream stream, side to, unsigned value, size_t element, size_t count, size_t rows) {
    return submit(stream, &(transfer){.to = to,
                                      .from.kind = SIDE_PATTERN,
                                      .width = count * element,
                                      .height = rows,
                                      .element = element,
                                      .pattern = value});
}

CUresult cuMemsetD8Async(CUdeviceptr dstDevice, unsigned char uc, size_t N, CUstream hStream) {
    BEGIN_CALL(IN_CONTEXT);
    return fill(hStream, on_device(dstDevice, N), uc, sizeof uc, N, 1);
}

CUresult cuMemsetD32Async(CUdeviceptr dstDevice, unsigned ui, size_t N, CUstream hStream) {
    BEGIN_CALL(IN_CONTEXT);
    return fill(hStream, on_device(dstDevice, N * sizeof ui), ui, sizeof ui, N, 1);
}

CUresult cuMemsetD2D8Async(CUdeviceptr dstDevice, size_t dstPitch, unsigned char uc, size_t Width,
                           size_t Height, CUstream hStream) {
    BEGIN_CALL(IN_CONTEXT);
    return fill(hStream, on_device(dstDevice, dstPitch), uc, sizeof uc, Width, Height);
}

CUresult cuMemsetD2D32Async(CUdeviceptr dstDevice, size_t dstPitch, unsigned ui, size_t Width, size_t Height,
                            CUstream hStream) {
    BEGIN_CALL(IN_CONTEXT);
    return fill(hStream, on_device(dstDevice, dstPitch), ui, sizeof ui, Width, Height);
}
