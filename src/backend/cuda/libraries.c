#include "backend/cuda/libraries.h"

#include <dlfcn.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUOTE(name) #name
#define COUNT(array) (sizeof(array) / sizeof *(array))

typedef struct symbol {
    const char *name;
    size_t offset;
} symbol;

enum { LOAD_FLAGS = RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE };

/* Where the loader looks, then in the usual places of a toolkit. */
static void *open_in_toolkit(const char *name) {
    const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), PINN_CUDA_TOOLKIT, "/usr/local/cuda"};
    const char *folders[] = {"lib64", "lib"};
    void *library = dlopen(name, LOAD_FLAGS);
    for (size_t t = 0; t < COUNT(toolkits) && !library; t++)
        for (size_t f = 0; f < COUNT(folders) && !library && toolkits[t] && toolkits[t][0]; f++) {
            char path[PATH_MAX];
            if (snprintf(path, sizeof path, "%s/%s/%s", toolkits[t], folders[f], name) < (int)sizeof path)
                library = dlopen(path, LOAD_FLAGS);
        }
    return library;
}

static pinn_status bind_symbols(void *library, const char *name, size_t count, const symbol *symbols,
                                void *calls, error *err) {
    pinn_status status = PINN_OK;
    for (size_t i = 0; i < count && status == PINN_OK; i++) {
        void *address = dlsym(library, symbols[i].name);
        memcpy((char *)calls + symbols[i].offset, &address, sizeof address);
        if (!address)
            status = error_set(err, PINN_MACHINE_ERROR, "%s is too old: it lacks %s", name, symbols[i].name);
    }
    dlclose(library);
    return status;
}

static pinn_status load_from_toolkit(const char *stem, int version, size_t count, const symbol *symbols,
                                     void *calls, error *err) {
    char name[64];
    snprintf(name, sizeof name, "%s.so.%d", stem, version);
    void *library = open_in_toolkit(name);
    if (!library)
        return error_set(err, PINN_MACHINE_ERROR,
                         "%s cannot be loaded; install the CUDA %d toolkit, or set CUDA_HOME to its folder",
                         name, CUDA_VERSION / 1000);
    return bind_symbols(library, name, count, symbols, calls, err);
}

pinn_status cuda_load_driver(driver_calls *calls, error *err) {
#define SYMBOL(name) {QUOTE(name), offsetof(driver_calls, name)},
    static const symbol symbols[] = {DRIVER_CALLS(SYMBOL)};
#undef SYMBOL
    void *library = dlopen("libcuda.so.1", LOAD_FLAGS);
    if (!library)
        return error_set(err, PINN_MACHINE_ERROR, "no NVIDIA driver was found (%s)", dlerror());
    return bind_symbols(library, "the NVIDIA driver", COUNT(symbols), symbols, calls, err);
}

pinn_status cuda_load_compiler(compiler_calls *calls, error *err) {
#define SYMBOL(name) {QUOTE(name), offsetof(compiler_calls, name)},
    static const symbol symbols[] = {COMPILER_CALLS(SYMBOL)};
#undef SYMBOL
    TRY(load_from_toolkit("libnvrtc", CUDA_VERSION / 1000, COUNT(symbols), symbols, calls, err));

    /* NVRTC asks the loader for this by name, which fails in a toolkit that the loader does not search. */
    int major = 0, minor = 0;
    char name[64];
    calls->nvrtcVersion(&major, &minor);
    snprintf(name, sizeof name, "libnvrtc-builtins.so.%d.%d", major, minor);
    void *builtins = open_in_toolkit(name);
    if (builtins)
        dlclose(builtins);
    return PINN_OK;
}

pinn_status cuda_load_blas(blas_calls *calls, error *err) {
#define SYMBOL(name) {QUOTE(name), offsetof(blas_calls, name)},
    static const symbol symbols[] = {BLAS_CALLS(SYMBOL)};
#undef SYMBOL
    return load_from_toolkit("libcublas", CUBLAS_VER_MAJOR, COUNT(symbols), symbols, calls, err);
}

pinn_status cuda_load_solver(solver_calls *calls, error *err) {
#define SYMBOL(name) {QUOTE(name), offsetof(solver_calls, name)},
    static const symbol symbols[] = {SOLVER_CALLS(SYMBOL)};
#undef SYMBOL
    return load_from_toolkit("libcusolver", CUSOLVER_VER_MAJOR, COUNT(symbols), symbols, calls, err);
}
