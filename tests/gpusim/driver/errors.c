/* Names and descriptions of the errors that the simulator returns. */
#include <cuda.h>

#include "core/heap.h"

typedef struct error_text {
    CUresult code;
    const char *name, *description;
} error_text;

#define ERROR_TEXT(code, description)                                                                        \
    { code, #code, description }

static const error_text texts[] = {
    ERROR_TEXT(CUDA_SUCCESS, "no error"),
    ERROR_TEXT(CUDA_ERROR_INVALID_VALUE, "invalid argument"),
    ERROR_TEXT(CUDA_ERROR_OUT_OF_MEMORY, "out of memory"),
    ERROR_TEXT(CUDA_ERROR_NOT_INITIALIZED, "the driver is not initialised"),
    ERROR_TEXT(CUDA_ERROR_NO_DEVICE, "no CUDA device is present"),
    ERROR_TEXT(CUDA_ERROR_INVALID_DEVICE, "invalid device number"),
    ERROR_TEXT(CUDA_ERROR_INVALID_CONTEXT, "invalid context"),
    ERROR_TEXT(CUDA_ERROR_NO_BINARY_FOR_GPU, "no machine code suits the device"),
    ERROR_TEXT(CUDA_ERROR_INVALID_PTX, "the PTX could not be compiled"),
    ERROR_TEXT(CUDA_ERROR_INVALID_HANDLE, "invalid handle"),
    ERROR_TEXT(CUDA_ERROR_ILLEGAL_STATE, "the call is not allowed in this state"),
    ERROR_TEXT(CUDA_ERROR_NOT_FOUND, "the name was not found"),
    ERROR_TEXT(CUDA_ERROR_LAUNCH_FAILED, "work on the device failed"),
    ERROR_TEXT(CUDA_ERROR_NOT_SUPPORTED, "the operation is not supported"),
    ERROR_TEXT(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "the call is not allowed during capture"),
    ERROR_TEXT(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, "an earlier error broke the capture"),
    ERROR_TEXT(CUDA_ERROR_STREAM_CAPTURE_IMPLICIT, "the legacy stream was used during capture"),
    ERROR_TEXT(CUDA_ERROR_UNKNOWN, "unknown error"),
};

static error_text text_of(CUresult code) {
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        if (texts[i].code == code) {
            return texts[i];
        }
    }
    return (error_text){0};
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
    *pStr = text_of(error).name;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult error, const char **pStr) {
    *pStr = text_of(error).description;
    return *pStr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}
