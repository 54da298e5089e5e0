/* From a kernel's source to an image that the driver can load, by NVRTC. Needs no GPU. */
#ifndef PINN_BACKEND_CUDA_COMPILE_H
#define PINN_BACKEND_CUDA_COMPILE_H

#include "backend/cuda/libraries.h"
#include "backend/cuda/source.h"

typedef struct compile_target {
    int architecture; /* 90 for compute capability 9.0 */
    bool is_native;   /* machine code; otherwise PTX, which the driver translates */
} compile_target;

/* Machine code if NVRTC knows the architecture, or else PTX for the newest that it does. Fails for a GPU
 * that is too old. */
pinn_status compile_choose_target(const compiler_calls *compiler, int architecture, compile_target *target,
                                  error *err);

/* Appends the image. `report`, unless NULL, receives what ptxas says of registers and spills. */
pinn_status compile_kernels(const compiler_calls *compiler, const kernel_source *source,
                            compile_target target, text *image, text *report, error *err);

/* The same through the cache on disk, whose own failures cost only time. */
pinn_status compile_kernels_once(const compiler_calls *compiler, const kernel_source *source,
                                 compile_target target, text *image, error *err);

#endif
