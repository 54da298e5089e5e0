/* A failure is a status, returned, and a message, left in the caller's `error`. */
#ifndef PINN_BASE_ERROR_H
#define PINN_BASE_ERROR_H

#include "pinn/status.h"

enum { ERROR_MESSAGE_SIZE = 2048 };

/* Fixed in size, so that running out of memory can be reported. */
typedef struct error {
    char message[ERROR_MESSAGE_SIZE];
} error;

__attribute__((format(printf, 2, 3))) void error_write(error *err, const char *format, ...);

/* Writes the message and yields `status`. A macro, so that static analysis sees the status. */
#define error_set(err, status, ...) (error_write(err, __VA_ARGS__), (pinn_status)(status))
#define error_no_memory(err) error_set(err, PINN_MACHINE_ERROR, "out of memory")

/* Returns a failed status at once. Only for functions that hold nothing to release. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        pinn_status try_status = (call);                                                                     \
        if (try_status != PINN_OK)                                                                           \
            return try_status;                                                                               \
    } while (0)

#endif
