#ifndef PINN_BACKEND_CUDA_OPERATIONS_H
#define PINN_BACKEND_CUDA_OPERATIONS_H

#include "backend/backend.h"

/* For a backend that is the start of a `gpu`. Its `close` also takes one that is only partly open. */
extern const backend_operations cuda_operations;

#endif
