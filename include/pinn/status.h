/* What every pinn call returns. The values are also the exit statuses of the command. */
#ifndef PINN_STATUS_H
#define PINN_STATUS_H

typedef enum pinn_status {
    PINN_OK = 0,
    PINN_MACHINE_ERROR = 1, /* disk, memory, or a device that is missing or fails */
    PINN_INPUT_ERROR = 2,   /* the problem, an option or an argument is wrong */
    PINN_NOT_CONVERGED = 3, /* also: the reference disagrees. The best model is still there. */
    PINN_NO_REFERENCE = 4,  /* no classical solution can be made for this problem */
    PINN_INTERRUPTED = 130  /* the progress callback asked to stop */
} pinn_status;

#endif
