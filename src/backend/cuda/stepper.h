/* Adam on the device. These are the adam_ operations of backend_operations. */
#ifndef PINN_BACKEND_CUDA_STEPPER_H
#define PINN_BACKEND_CUDA_STEPPER_H

#include "backend/cuda/gpu.h"

typedef struct stepper stepper;

stepper *stepper_create(gpu *device, const adam_task *task);
void stepper_run(gpu *device, stepper *adam, int steps, double *host_losses);
void stepper_update(gpu *device, stepper *adam, const double *gradient);
void stepper_free(gpu *device, stepper *adam);

#endif
