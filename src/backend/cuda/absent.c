/* Takes the place of this folder in a build without CUDA. */
#include "backend/cuda/open.h"

pinn_status cuda_device_count(int *count, error *err) {
    *count = 0;
    return error_set(err, PINN_MACHINE_ERROR,
                     "this pinn was built without CUDA; build it again where the CUDA toolkit is installed");
}

pinn_status cuda_backend_open(int ordinal, backend **opened, error *err) {
    *opened = NULL;
    return cuda_device_count(&ordinal, err);
}
