#include "backend/cuda/compile.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "backend/cuda/cache.h"
#include "embedded_headers.h"

enum { MAX_ARCHITECTURES = 256, MAX_OPTIONS = 5 };

typedef struct options {
    int count;
    const char *list[MAX_OPTIONS];
    char architecture[48];
} options;

static void choose_options(const kernel_source *source, compile_target target, options *chosen) {
    snprintf(chosen->architecture, sizeof chosen->architecture, "--gpu-architecture=%s_%d",
             target.is_native ? "sm" : "compute", target.architecture);
    chosen->count = 0;
    chosen->list[chosen->count++] = chosen->architecture;
    chosen->list[chosen->count++] = source->may_fuse ? "--fmad=true" : "--fmad=false";
    chosen->list[chosen->count++] = "--std=c++17";
    chosen->list[chosen->count++] = "--disable-warnings";
}

pinn_status compile_choose_target(const compiler_calls *compiler, int architecture, compile_target *target,
                                  error *err) {
    int count = 0, known[MAX_ARCHITECTURES];
    if (compiler->nvrtcGetNumSupportedArchs(&count) != NVRTC_SUCCESS || count < 1 ||
        count > MAX_ARCHITECTURES || compiler->nvrtcGetSupportedArchs(known) != NVRTC_SUCCESS)
        return error_set(err, PINN_MACHINE_ERROR, "NVRTC does not say which GPUs it compiles for");
    *target = (compile_target){0};
    for (int i = 0; i < count && known[i] <= architecture; i++)
        *target = (compile_target){known[i], known[i] == architecture};
    if (target->architecture == 0)
        return error_set(
            err, PINN_MACHINE_ERROR, "the GPU has compute capability %d.%d, and CUDA %d needs at least %d.%d",
            architecture / 10, architecture % 10, CUDA_VERSION / 1000, known[0] / 10, known[0] % 10);
    return PINN_OK;
}

/* NVRTC hands over each of its products by such a pair of calls. */
static nvrtcResult fetch(nvrtcProgram unit, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                         nvrtcResult (*get)(nvrtcProgram, char *), size_t dropped, text *target) {
    size_t size = 0;
    nvrtcResult result = get_size(unit, &size);
    if (result != NVRTC_SUCCESS || size < dropped)
        return result;
    char *bytes = memory_allocate(size, 1);
    result = bytes ? get(unit, bytes) : NVRTC_ERROR_OUT_OF_MEMORY;
    if (result == NVRTC_SUCCESS)
        text_append(target, bytes, size - dropped);
    memory_free(bytes);
    return target->failed ? NVRTC_ERROR_OUT_OF_MEMORY : result;
}

static nvrtcResult create_program(const compiler_calls *compiler, const kernel_source *source,
                                  nvrtcProgram *created) {
    const char *names[EMBEDDED_COUNT], *contents[EMBEDDED_COUNT];
    for (int i = 0; i < EMBEDDED_COUNT; i++) {
        names[i] = embedded[i].name;
        contents[i] = embedded[i].contents;
    }
    return compiler->nvrtcCreateProgram(created, text_string(&source->code), "pinn.cu", EMBEDDED_COUNT,
                                        contents, names);
}

pinn_status compile_kernels(const compiler_calls *compiler, const kernel_source *source,
                            compile_target target, text *image, text *report, error *err) {
    options chosen;
    choose_options(source, target, &chosen);
    if (report)
        chosen.list[chosen.count++] = "--ptxas-options=-v";
    nvrtcProgram unit = NULL;
    text log = {0};
    nvrtcResult result = create_program(compiler, source, &unit);
    if (result == NVRTC_SUCCESS) {
        result = compiler->nvrtcCompileProgram(unit, chosen.count, chosen.list);
        fetch(unit, compiler->nvrtcGetProgramLogSize, compiler->nvrtcGetProgramLog, 1, &log);
        if (result == NVRTC_SUCCESS && target.is_native)
            result = fetch(unit, compiler->nvrtcGetCUBINSize, compiler->nvrtcGetCUBIN, 0, image);
        else if (result == NVRTC_SUCCESS)
            result = fetch(unit, compiler->nvrtcGetPTXSize, compiler->nvrtcGetPTX, 1, image);
        compiler->nvrtcDestroyProgram(&unit);
    }
    if (report)
        text_printf(report, "%s", text_string(&log));
    pinn_status status = PINN_OK;
    if (result == NVRTC_ERROR_OUT_OF_MEMORY)
        status = error_no_memory(err);
    else if (result != NVRTC_SUCCESS)
        status = error_set(err, PINN_MACHINE_ERROR,
                           "NVRTC could not compile a kernel with %s (%s). --device cpu avoids the GPU. "
                           "Please report this, with the problem file:\n%s",
                           chosen.architecture, compiler->nvrtcGetErrorString(result), text_string(&log));
    text_free(&log);
    return status;
}

/* Everything that an image depends on. */
static void write_key(const compiler_calls *compiler, const kernel_source *source, compile_target target,
                      text *key) {
    int major = 0, minor = 0;
    compiler->nvrtcVersion(&major, &minor);
    text_printf(key, "NVRTC %d.%d\n", major, minor);
    options chosen;
    choose_options(source, target, &chosen);
    for (int i = 0; i < chosen.count; i++)
        text_printf(key, "%s\n", chosen.list[i]);
    for (int i = 0; i < EMBEDDED_COUNT; i++)
        text_printf(key, "%s %016" PRIx64 "\n", embedded[i].name,
                    cache_hash(embedded[i].contents, strlen(embedded[i].contents)));
    text_append(key, source->code.bytes, source->code.length);
}

pinn_status compile_kernels_once(const compiler_calls *compiler, const kernel_source *source,
                                 compile_target target, text *image, error *err) {
    text key = {0};
    write_key(compiler, source, target, &key);
    pinn_status status = key.failed ? error_no_memory(err) : PINN_OK;
    if (status == PINN_OK && !cache_find(&key, image)) {
        status = compile_kernels(compiler, source, target, image, NULL, err);
        if (status == PINN_OK)
            cache_store(&key, image);
    }
    text_free(&key);
    return status == PINN_OK && image->failed ? error_no_memory(err) : status;
}
