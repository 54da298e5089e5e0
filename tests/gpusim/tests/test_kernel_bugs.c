/* One planted bug of each kind that a kernel can have. Each is caught in any order of threads. */
#include "rig.h"

static const int zeros[16];

static CUresult run(const char *kernel, unsigned blocks, unsigned threads, CUdeviceptr out, CUdeviceptr in) {
    assert_succeeds(launch(kernel, blocks, threads, out, in));
    return cuStreamSynchronize(rig.stream);
}

static void bugs_in_kernels_are_caught(void **state) {
    (void)state;
    static const struct {
        const char *kernel;
        unsigned blocks, threads;
        const char *words;
    } bugs[] = {
        {"writes_below_start", 1, 1, "is out of bounds"},
        {"overruns_local_array", 1, 1, "a local read"},
        {"overruns_shared_array", 1, 32, "thread (31, 0, 0): a shared write"},
        {"lacks_dynamic_shared", 1, 1, "is out of bounds"},
        {"overruns_constant_table", 1, 1, "is out of bounds"},
        {"reads_unwritten_shared", 1, 32, "has not written"},
        {"reads_shared_of_earlier_block", 2, 1, "has not written"},
        {"lacks_barrier_before_read", 1, 64, "races with"},
        {"lacks_barrier_before_write", 1, 64, "races with"},
        {"warp_barrier_across_warps", 1, 64, "races with a write by another thread"},
        {"threads_write_one_address", 1, 2, "races with a write by another thread"},
        {"blocks_write_one_address", 2, 4, "races with a write by another block"},
        {"block_reads_what_another_writes", 2, 1, "by another block"},
        {"counts_blocks_without_fence", 2, 1, "by another block"},
        {"shuffles_from_exited_lane", 1, 32, "reads lane 20, which has exited"},
        {"is_not_in_its_mask", 1, 2, "not in its own mask"},
        {"lanes_never_come", 1, 32, "lanes that never come"},
        {"barriers_differ", 1, 64, "different barriers"},
        {"traps", 1, 1, "trap"},
        {"recurses", 1, 1, "too deep"},
    };
    CUdeviceptr out = device_array(NULL, 64 * sizeof(double));
    CUdeviceptr in = device_array(zeros, sizeof zeros);
    for (gpusim_order order = GPUSIM_FORWARD; order <= GPUSIM_SHUFFLED; order++) {
        rig.sim->set_order(order);
        for (size_t i = 0; i < LENGTH(bugs); i++) {
            assert_caught(run(bugs[i].kernel, bugs[i].blocks, bugs[i].threads, out, in), bugs[i].words);
        }
    }
}

static void bad_pointers_are_caught(void **state) {
    (void)state;
    double on_host[4] = {0};
    CUdeviceptr out = device_array(NULL, sizeof on_host);
    CUdeviceptr in = device_array(on_host, sizeof on_host);
    CUdeviceptr freed = 0;
    assert_succeeds(cuMemAlloc(&freed, sizeof on_host));
    assert_succeeds(cuMemFree(freed));
    assert_succeeds(run("copy", 1, 4, out, in));
    assert_caught(run("copy", 1, 5, out, in), "is out of bounds");
    assert_caught(run("copy", 1, 1, out, in + 4), "is misaligned");
    assert_caught(run("copy", 1, 1, out, (uintptr_t)on_host), "is not device memory");
    assert_caught(run("copy", 1, 1, 0, in), "is a null pointer");
    assert_caught(run("copy", 1, 1, out, freed), "is freed memory");
}

static void unwritten_memory_holds_nan(void **state) {
    (void)state;
    double wide = 0;
    float narrow = 0;
    CUdeviceptr out = device_array(&wide, sizeof wide);
    assert_succeeds(run("reads_unwritten_local", 1, 1, out, device_array(zeros, sizeof zeros)));
    download(&wide, out, sizeof wide);
    assert_true(isnan(wide));
    download(&narrow, device_array(NULL, sizeof narrow), sizeof narrow);
    assert_true(isnan(narrow));
}

static void a_fault_fails_all_later_work(void **state) {
    (void)state;
    CUdeviceptr array = 0;
    assert_int_equal(run("traps", 1, 1, 0, 0), CUDA_ERROR_LAUNCH_FAILED);
    assert_caught(cuMemAlloc(&array, 8), "trap");
}

static CUresult launch_shape(CUfunction kernel, unsigned blocks_y, unsigned threads_x, unsigned threads_z,
                             unsigned shared_bytes) {
    CUdeviceptr unused = 0;
    void *arguments[] = {&unused, &unused};
    return cuLaunchKernel(kernel, 1, blocks_y, 1, threads_x, 1, threads_z, shared_bytes, rig.stream,
                          arguments, NULL);
}

static void launch_limits_are_checked(void **state) {
    (void)state;
    CUfunction kernel = kernel_named("lacks_dynamic_shared");
    assert_caught(launch_shape(kernel, 0, 1, 1, 0), "is empty");
    assert_caught(launch_shape(kernel, 65536, 1, 1, 0), "too many blocks");
    assert_caught(launch_shape(kernel, 1, 1, 65, 0), "too many threads");
    assert_caught(launch_shape(kernel, 1, 513, 2, 0), "too many threads");
    assert_caught(launch_shape(kernel_named("copy"), 1, 65, 1, 0), "__launch_bounds__");
    assert_caught(launch_shape(kernel, 1, 1, 1, 49153), "too much shared memory");
    assert_succeeds(cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, 49153));
    assert_succeeds(launch_shape(kernel, 1, 1024, 1, 49153));
    assert_succeeds(cuStreamSynchronize(rig.stream));
}

static int open_and_load(void **state) {
    rig_open(state);
    rig_load("bugs.cu", 90);
    return 0;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bugs_in_kernels_are_caught), cmocka_unit_test(bad_pointers_are_caught),
        cmocka_unit_test(unwritten_memory_holds_nan), cmocka_unit_test(a_fault_fails_all_later_work),
        cmocka_unit_test(launch_limits_are_checked)};
    return cmocka_run_group_tests(tests, open_and_load, rig_close);
}
