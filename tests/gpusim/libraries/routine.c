#include "libraries/routine.h"

#include <cblas.h>

#include "device/memory.h"

double load_real(const routine *call, const void *array, size_t index) {
    return is_single(call) ? ((const float *)array)[index] : ((const double *)array)[index];
}

void store_real(const routine *call, void *array, size_t index, double value) {
    if (is_single(call)) {
        ((float *)array)[index] = (float)value;
    } else {
        ((double *)array)[index] = value;
    }
}

/* One matrix of a batch, in bytes. */
typedef struct region {
    u64 start;
    size_t element, column_bytes, pitch, columns;
} region;

static region region_of(const routine *call, const matrix *operand, int batch) {
    size_t element = operand->element ? operand->element : call->element;
    return (region){.start = (uintptr_t)operand->address + (u64)(batch * operand->stride) * element,
                    .element = element,
                    .column_bytes = (size_t)operand->rows * element,
                    .pitch = (size_t)operand->leading * element,
                    .columns = operand->rows ? (size_t)operand->columns : 0};
}

static size_t extent(region area) {
    return area.columns ? (area.columns - 1) * area.pitch + area.column_bytes : 0;
}

/* Exact, because blocks of one matrix interleave without sharing a byte. */
static bool regions_overlap(region a, region b) {
    if (a.start >= b.start + extent(b) || b.start >= a.start + extent(a)) {
        return false;
    }
    for (size_t column = 0; column < a.columns; column++) {
        u64 start = a.start + column * a.pitch;
        size_t next = start < b.start + b.column_bytes ? 0 : (start - b.start - b.column_bytes) / b.pitch + 1;
        if (next < b.columns && b.start + next * b.pitch < start + a.column_bytes) {
            return true;
        }
    }
    return false;
}

static bool output_overlaps(const routine *call, const matrix *output, const matrix *other) {
    if (other->may_be_output && other->address == output->address && other->leading == output->leading) {
        return false;
    }
    for (int i = 0; i <= call->extra_batches; i++) {
        for (int j = other == output ? i + 1 : 0; j <= call->extra_batches; j++) {
            if (regions_overlap(region_of(call, output, i), region_of(call, other, j))) {
                return true;
            }
        }
    }
    return false;
}

static CUresult check_shapes(const routine *call) {
    const matrix *end = call->matrices + MAX_MATRICES;
    for (const matrix *operand = call->matrices; operand < end && operand->name; operand++) {
        if (operand->rows < 0 || operand->columns < 0 || call->extra_batches < -1) {
            return reject(CUDA_ERROR_INVALID_VALUE, "%s has a negative size", operand->name);
        }
        if (operand->leading < operand->rows || operand->leading < 1) {
            return reject(CUDA_ERROR_INVALID_VALUE, "the leading dimension of %s is %d, for %d rows",
                          operand->name, operand->leading, operand->rows);
        }
    }
    for (const matrix *output = call->matrices; output < end; output++) {
        for (const matrix *other = call->matrices; output->is_written && other < end && other->name;
             other++) {
            if (output_overlaps(call, output, other)) {
                return reject(CUDA_ERROR_INVALID_VALUE, "the output %s overlaps %s", output->name,
                              other->name);
            }
        }
    }
    return CUDA_SUCCESS;
}

typedef struct caller {
    const char *name;
    int device;
} caller;

static bool find_bytes(caller from, const char *name, region area, void **bytes) {
    if (extent(area) == 0) {
        return true;
    }
    location place;
    const char *problem = memory_locate(from.device, area.start, extent(area), area.element, &place);
    if (problem) {
        violation("%s: %s %s", from.name, name, problem);
        return false;
    }
    *bytes = memory_bytes(place);
    return true;
}

static bool find_scalar(const routine *call, caller from, const void *address, double *value) {
    void *bytes = NULL;
    if (!address || !call->scalars_on_device) {
        return true;
    }
    region area = {(uintptr_t)address, call->element, call->element, call->element, 1};
    if (!find_bytes(from, "in device pointer mode, alpha or beta", area, &bytes) || !bytes) {
        return false;
    }
    *value = load_real(call, bytes, 0);
    return true;
}

static bool find_operands(const routine *call, caller from, int batch, operands *values) {
    *values = (operands){.alpha = call->frozen_alpha, .beta = call->frozen_beta};
    for (size_t i = 0; i < MAX_MATRICES && call->matrices[i].name; i++) {
        const matrix *operand = &call->matrices[i];
        if (!find_bytes(from, operand->name, region_of(call, operand, batch), &values->data[i])) {
            return false;
        }
    }
    return find_scalar(call, from, call->alpha, &values->alpha) &&
           find_scalar(call, from, call->beta, &values->beta);
}

/* OpenBLAS rounds differently for each number of threads, and the program under test may change that. */
static void compute_on_one_thread(const routine *call, const operands *values) {
    int threads = openblas_get_num_threads();
    openblas_set_num_threads(1);
    call->compute(call, values);
    openblas_set_num_threads(threads);
}

static bool run_routine(const work *self) {
    const routine *call = self->arguments;
    for (int batch = 0; batch <= call->extra_batches; batch++) {
        operands values;
        if (!find_operands(call, (caller){self->name, self->device}, batch, &values)) {
            return false;
        }
        compute_on_one_thread(call, &values);
    }
    return true;
}

static CUresult freeze_scalars(routine *call) {
    if (call->scalars_on_device) {
        return CUDA_SUCCESS;
    }
    if (is_device_address((uintptr_t)call->alpha) || is_device_address((uintptr_t)call->beta) ||
        is_device_address((uintptr_t)call->host_result)) {
        return reject(CUDA_ERROR_INVALID_VALUE, "in host pointer mode, a scalar is device memory");
    }
    call->frozen_alpha = call->alpha ? load_real(call, call->alpha, 0) : 0;
    call->frozen_beta = call->beta ? load_real(call, call->beta, 0) : 0;
    return CUDA_SUCCESS;
}

CUresult routine_submit(CUstream stream, const routine *call) {
    routine frozen = *call;
    CUresult status = check_shapes(call);
    if (status == CUDA_SUCCESS) {
        status = freeze_scalars(&frozen);
    }
    for (int batch = 0; status == CUDA_SUCCESS && batch <= call->extra_batches; batch++) {
        operands unused;
        if (!find_operands(&frozen, (caller){call_name(), current_device()}, batch, &unused)) {
            status = CUDA_ERROR_INVALID_VALUE;
        }
    }
    if (status != CUDA_SUCCESS) {
        return status;
    }
    return stream_submit(
        stream,
        (work){.run = run_routine, .arguments = heap_copy(&frozen, sizeof frozen), .cost.library_calls = 1});
}
