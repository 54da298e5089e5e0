/* What differs between SUNDIALS 6 and 7, and how its flags become statuses. */
#ifndef PINN_REFERENCE_SUNDIALS_H
#define PINN_REFERENCE_SUNDIALS_H

#include <ida/ida.h>
#include <kinsol/kinsol.h>
#include <nvector/nvector_serial.h>

#include "base/error.h"

/* For a call that sets something up, and so fails only if the machine does. */
#define TRY_SUNDIALS(call, err)                                                                              \
    do {                                                                                                     \
        int sundials_flag = (call);                                                                          \
        if (sundials_flag != 0)                                                                              \
            return error_set(err, PINN_MACHINE_ERROR, "%s failed with flag %d", #call, sundials_flag);       \
    } while (0)

/* Together, these keep SUNDIALS from printing. Close the context even if opening fails. */
pinn_status sundials_open(SUNContext *context, error *err);
int sundials_silence_ida(void *ida);
int sundials_silence_kinsol(void *kinsol);

pinn_status sundials_close(SUNContext *context, pinn_status status, error *err);

#endif
