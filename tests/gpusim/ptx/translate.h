/* Translates a PTX module to C. */
#ifndef GPUSIM_PTX_TRANSLATE_H
#define GPUSIM_PTX_TRANSLATE_H

#include <stdbool.h>
#include <stddef.h>

#include "ptx/thread.h"

/* The C name of a kernel or device function, from its number. */
#define FUNCTION_FORMAT "function_%zu"

typedef struct ptx_parameter {
    size_t slot, size;
} ptx_parameter;

typedef struct ptx_kernel {
    char *name;
    size_t number;
    ptx_parameter *parameters;
    size_t parameter_count;
    size_t argument_slots; /* the start of the frame, up to the end of the last parameter */
    size_t frame_slots;
    size_t shared_bytes;
    size_t max_threads; /* from __launch_bounds__, or 0 */
} ptx_kernel;

/* A variable's initial value holds the address of another, plus what is stored there. */
typedef struct ptx_pointer {
    size_t offset, target;
} ptx_pointer;

/* A __device__ or __constant__ variable. */
typedef struct ptx_global {
    char *name;
    unsigned char *bytes;
    size_t size;
    ptx_pointer *pointers;
    size_t pointer_count;
} ptx_global;

enum { DYNAMIC_SHARED = 0 }; /* the index of the shared array whose size the launch gives */

typedef struct ptx_module {
    char *source;   /* the translation */
    int capability; /* the least that it runs on */
    ptx_kernel *kernels;
    size_t kernel_count;
    ptx_global *globals;
    size_t global_count;
    size_t *shared_sizes;
    size_t shared_count;
    size_t call_slots; /* enough for the frames of any chain of calls without recursion */
    char error[256];
} ptx_module;

/* On failure, `error` gives the line and the cause. Free the module in either case. */
bool ptx_translate(const char *ptx, ptx_module *module);
void ptx_module_free(ptx_module *module);

#endif
