/* The way into the CUDA back end. A build without the toolkit's headers has these too, and says so. */
#ifndef PINN_BACKEND_CUDA_OPEN_H
#define PINN_BACKEND_CUDA_OPEN_H

#include "backend/backend.h"

/* At least 1, or else PINN_MACHINE_ERROR with the reason. Loads only the driver. */
pinn_status cuda_device_count(int *count, error *err);

pinn_status cuda_backend_open(int ordinal, backend **opened, error *err);

#endif
