#include "rig.h"

#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

test_rig rig;

int rig_open(void **state) {
    (void)state;
    rig = (test_rig){.sim = gpusim_find()};
    assert_non_null(rig.sim);
    assert_succeeds(cuInit(0));
    assert_succeeds(cuDevicePrimaryCtxRetain(&rig.context, 0));
    assert_succeeds(cuCtxPushCurrent(rig.context));
    assert_succeeds(cuStreamCreate(&rig.stream, CU_STREAM_NON_BLOCKING));
    return 0;
}

static void unload(void) {
    if (rig.module) {
        assert_succeeds(cuModuleUnload(rig.module));
    }
    rig.module = NULL;
}

int rig_close(void **state) {
    (void)state;
    unload();
    while (rig.allocation_count > 0) {
        assert_succeeds(cuMemFree(rig.allocations[--rig.allocation_count]));
    }
    assert_succeeds(cuStreamDestroy(rig.stream));
    assert_succeeds(cuCtxPopCurrent(NULL));
    assert_succeeds(cuDevicePrimaryCtxRelease(0));
    return 0;
}

static void print_log(nvrtcProgram program) {
    size_t size = 0;
    assert_succeeds(nvrtcGetProgramLogSize(program, &size));
    char *log = test_malloc(size);
    assert_succeeds(nvrtcGetProgramLog(program, log));
    fputs(log, stderr);
    test_free(log);
}

void rig_load(const char *file, int capability) {
    char source[128];
    char architecture[64];
    snprintf(source, sizeof source, "#include \"%s\"\n", file);
    snprintf(architecture, sizeof architecture, "--gpu-architecture=compute_%d", capability);
    const char *options[] = {architecture, "--device-int128", "-I" PINN_SOURCE_DIR "/tests/gpusim/tests"};
    nvrtcProgram program = NULL;
    assert_succeeds(nvrtcCreateProgram(&program, source, "test.cu", 0, NULL, NULL));
    nvrtcResult compiled = nvrtcCompileProgram(program, LENGTH(options), options);
    print_log(program);
    assert_succeeds(compiled);
    size_t size = 0;
    assert_succeeds(nvrtcGetPTXSize(program, &size));
    char *ptx = test_malloc(size);
    assert_succeeds(nvrtcGetPTX(program, ptx));
    assert_succeeds(nvrtcDestroyProgram(&program));
    unload();
    assert_succeeds(cuModuleLoadData(&rig.module, ptx));
    test_free(ptx);
}

CUdeviceptr device_array(const void *contents, size_t size) {
    assert_true(rig.allocation_count < LENGTH(rig.allocations));
    CUdeviceptr array = 0;
    assert_succeeds(cuMemAlloc(&array, size));
    rig.allocations[rig.allocation_count++] = array;
    if (contents) {
        assert_succeeds(cuMemcpyHtoD(array, contents, size));
    }
    return array;
}

void download(void *host, CUdeviceptr array, size_t size) {
    assert_succeeds(cuMemcpyDtoHAsync(host, array, size, rig.stream));
    assert_succeeds(cuStreamSynchronize(rig.stream));
}

CUfunction kernel_named(const char *name) {
    CUfunction kernel = NULL;
    assert_succeeds(cuModuleGetFunction(&kernel, rig.module, name));
    return kernel;
}

CUresult launch(const char *name, unsigned blocks, unsigned threads, CUdeviceptr first, CUdeviceptr second) {
    void *arguments[] = {&first, &second};
    return cuLaunchKernel(kernel_named(name), blocks, 1, 1, threads, 1, 1, 0, rig.stream, arguments, NULL);
}

void begin_capture(void) {
    assert_succeeds(cuStreamBeginCapture(rig.stream, CU_STREAM_CAPTURE_MODE_THREAD_LOCAL));
}

CUgraphExec end_capture(void) {
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    assert_succeeds(cuStreamEndCapture(rig.stream, &graph));
    assert_succeeds(cuGraphInstantiateWithFlags(&executable, graph, 0));
    assert_succeeds(cuGraphDestroy(graph));
    return executable;
}

void check_caught(int status, const char *words, const char *file, int line) {
    bool caught = status != 0 && rig.sim->violation_count() == 1 && strstr(rig.sim->violation(0), words);
    rig.sim->forgive_violations();
    if (!caught) {
        print_error("status %d, where a failure and one violation with '%s' were expected\n", status, words);
        _fail(file, line);
    }
}

void assert_capture_broken(void) {
    CUgraph graph = NULL;
    assert_int_equal(cuStreamEndCapture(rig.stream, &graph), CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
    assert_null(graph);
}
