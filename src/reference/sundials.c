#include "reference/sundials.h"

_Static_assert(sizeof(sunrealtype) == sizeof(double), "SUNDIALS must be built in double precision");

#if SUNDIALS_VERSION_MAJOR >= 7

pinn_status sundials_open(SUNContext *context, error *err) {
    SUNLogger logger = NULL;
    TRY_SUNDIALS(SUNContext_Create(SUN_COMM_NULL, context), err);
    TRY_SUNDIALS(SUNContext_ClearErrHandlers(*context), err);
    TRY_SUNDIALS(SUNContext_GetLogger(*context, &logger), err);
    TRY_SUNDIALS(SUNLogger_SetErrorFilename(logger, "/dev/null"), err);
    TRY_SUNDIALS(SUNLogger_SetWarningFilename(logger, "/dev/null"), err);
    return PINN_OK;
}

int sundials_silence_ida(void *ida) {
    (void)ida;
    return IDA_SUCCESS;
}

int sundials_silence_kinsol(void *kinsol) {
    (void)kinsol;
    return KIN_SUCCESS;
}

#else

pinn_status sundials_open(SUNContext *context, error *err) {
    TRY_SUNDIALS(SUNContext_Create(NULL, context), err);
    return PINN_OK;
}

int sundials_silence_ida(void *ida) {
    return IDASetErrFile(ida, NULL);
}

int sundials_silence_kinsol(void *kinsol) {
    return KINSetErrFile(kinsol, NULL);
}

#endif

pinn_status sundials_close(SUNContext *context, pinn_status status, error *err) {
    if (*context)
        TRY_SUNDIALS(SUNContext_Free(context), err);
    return status;
}
