/* What the stand-ins for cuBLAS share. */
#ifndef GPUSIM_LIBRARIES_BLAS_H
#define GPUSIM_LIBRARIES_BLAS_H

#include "libraries/routine.h"

cublasStatus_t blas_status(CUresult status);

#define BEGIN_BLAS_CALL(rules) BEGIN_CALL_AS(blas_status, rules)

/* Queues a routine on the handle's stream, in the handle's pointer mode. */
cublasStatus_t blas_submit(cublasHandle_t handle, routine call);

/* The same for a routine whose result is one number. In host pointer mode it waits for that; otherwise
 * the result becomes the routine's last matrix. */
cublasStatus_t blas_submit_reduction(cublasHandle_t handle, routine call, void *result);

#endif
