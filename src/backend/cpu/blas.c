#include "backend/cpu/blas.h"

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

static const char LIBRARY_NAME[] = "libopenblas.so.0";

static const struct routine {
    const char *symbol;
    size_t offset;
} routines[] = {
    {"openblas_get_num_threads", offsetof(blas, get_threads)},
    {"openblas_set_num_threads", offsetof(blas, set_threads)},
    {"cblas_dgemv", offsetof(blas, gemv)},
    {"cblas_dgemm", offsetof(blas, gemm)},
    {"cblas_dtrsv", offsetof(blas, trsv)},
    {"cblas_dtrsm", offsetof(blas, trsm)},
    {"dpotrf_", offsetof(blas, potrf)},
    {"dtpqrt_", offsetof(blas, tpqrt)},
};

static pinn_status load(blas *library, error *err) {
    void *handle = dlopen(LIBRARY_NAME, RTLD_LAZY | RTLD_NOLOAD);
    bool is_shared = handle != NULL;
    /* It is never unloaded, since its threads and buffers outlive any one back end. */
    if (!handle)
        handle = dlopen(LIBRARY_NAME, RTLD_LAZY | RTLD_NODELETE);
    if (!handle)
        return error_set(err, PINN_MACHINE_ERROR,
                         "cannot load OpenBLAS (on Debian or Ubuntu, install libopenblas0): %s", dlerror());
    for (size_t i = 0; i < sizeof routines / sizeof routines[0]; i++) {
        void *address = dlsym(handle, routines[i].symbol);
        if (!address) {
            dlclose(handle);
            return error_set(err, PINN_MACHINE_ERROR, "%s has no %s; it must be built with CBLAS and LAPACK",
                             LIBRARY_NAME, routines[i].symbol);
        }
        memcpy((char *)library + routines[i].offset, &address, sizeof address);
    }
    library->handle = handle;
    library->host_threads = is_shared ? library->get_threads() : 0;
    return PINN_OK;
}

pinn_status blas_prepare(blas *library, error *err) {
    if (!library->handle)
        TRY(load(library, err));
    if (library->get_threads() != 1)
        library->set_threads(1);
    return PINN_OK;
}

void blas_close(blas *library) {
    if (!library->handle)
        return;
    if (library->host_threads > 1)
        library->set_threads(library->host_threads);
    dlclose(library->handle);
    library->handle = NULL;
}
