/* The driver's rules, counters and injected failures. */
#include "add.h"
#include "rig.h"

static CUresult add(CUstream stream, CUdeviceptr target, int *amount) {
    void *arguments[] = {&target, amount};
    return cuLaunchKernel(kernel_named("add"), 1, 1, 1, 1, 1, 1, 0, stream, arguments, NULL);
}

static CUdeviceptr device_integer(int value) {
    return device_array(&value, sizeof value);
}

static int integer_at(CUdeviceptr address) {
    int value = 0;
    download(&value, address, sizeof value);
    return value;
}

static void a_missing_synchronisation_shows_stale_data(void **state) {
    (void)state;
    int value = -1;
    CUdeviceptr total = device_integer(1);
    assert_succeeds(add(rig.stream, total, &(int){2}));
    assert_succeeds(cuMemcpyDtoH(&value, total, sizeof value)); /* the legacy stream does not wait */
    assert_int_equal(value, 1);
    assert_succeeds(cuMemcpyDtoHAsync(&value, total, sizeof value, rig.stream));
    assert_int_equal(value, 1);
    assert_succeeds(cuStreamSynchronize(rig.stream));
    assert_int_equal(value, 3);
}

static void a_blocking_stream_is_ordered_with_the_legacy_stream(void **state) {
    (void)state;
    int value = 0;
    CUstream stream = NULL;
    CUdeviceptr total = device_integer(1);
    assert_succeeds(cuStreamCreate(&stream, CU_STREAM_DEFAULT));
    assert_succeeds(add(stream, total, &(int){2}));
    assert_succeeds(cuMemcpyDtoH(&value, total, sizeof value));
    assert_int_equal(value, 3);
    assert_succeeds(cuStreamDestroy(stream));
    assert_caught(add(stream, total, &value), "the stream has been destroyed");
}

static void pinned_memory_is_read_late_and_pageable_memory_at_once(void **state) {
    (void)state;
    int *pinned = NULL;
    int pageable = 1;
    CUdeviceptr first = device_integer(0);
    CUdeviceptr second = device_integer(0);
    assert_succeeds(cuMemAllocHost((void **)&pinned, sizeof *pinned));
    *pinned = 1;
    assert_succeeds(cuMemcpyHtoDAsync(first, pinned, sizeof *pinned, rig.stream));
    assert_succeeds(cuMemcpyHtoDAsync(second, &pageable, sizeof pageable, rig.stream));
    *pinned = pageable = 2;
    assert_int_equal(integer_at(first), 2);
    assert_int_equal(integer_at(second), 1);
    assert_caught(cuMemcpyDtoHAsync(pinned, device_array(NULL, 8), 8, rig.stream), "out of bounds");
    assert_succeeds(cuMemFreeHost(pinned));
}

static void rectangles_are_filled_and_copied(void **state) {
    (void)state;
    const int want[2][2] = {{0x01010101, 7}, {0x01010101, 0x01010101}};
    int got[2][2];
    const size_t pitch = 3 * sizeof(int);
    CUdeviceptr grid = device_array(NULL, 3 * pitch);
    assert_succeeds(cuMemsetD8Async(grid, 1, 3 * pitch, rig.stream));
    assert_succeeds(cuMemsetD2D32Async(grid + 2 * sizeof(int), pitch, 7, 1, 2, rig.stream));
    CUDA_MEMCPY2D copy = {.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                          .srcDevice = grid,
                          .srcPitch = pitch,
                          .srcXInBytes = sizeof(int),
                          .srcY = 1,
                          .dstMemoryType = CU_MEMORYTYPE_HOST,
                          .dstHost = got,
                          .dstPitch = sizeof got[0],
                          .WidthInBytes = sizeof got[0],
                          .Height = 2};
    assert_succeeds(cuMemcpy2DAsync(&copy, rig.stream));
    assert_succeeds(cuStreamSynchronize(rig.stream));
    assert_memory_equal(got, want, sizeof want);
    copy.dstPitch = sizeof(int);
    assert_caught(cuMemcpy2DAsync(&copy, rig.stream), "pitch");
}

static void bad_copies_and_frees_are_caught(void **state) {
    (void)state;
    char host[16] = {0};
    CUdeviceptr array = 0;
    assert_succeeds(cuMemAlloc(&array, 8));
    assert_caught(cuMemcpyHtoD(array, host, 9), "the destination is out of bounds");
    assert_caught(cuMemcpyDtoH(host, (uintptr_t)host, 8), "the source is not device memory");
    assert_caught(cuMemcpyDtoH(as_pointer(array), array, 8), "the destination is not host memory");
    assert_caught(cuMemcpyDtoDAsync(array + 2, array, 4, rig.stream), "overlap");
    assert_caught(cuMemsetD32Async(array + 2, 0, 1, rig.stream), "misaligned");
    assert_caught(cuMemFree(array + 4), "not the start");
    assert_succeeds(cuMemFree(array));
    assert_caught(cuMemFree(array), "not the start of a live allocation");
    assert_caught(cuMemFreeHost(host), "not the start of a live pinned allocation");
    assert_caught(cuMemAlloc(&array, 0), "the size is 0");
    assert_int_equal(cuMemAlloc(&array, (size_t)1 << 40U), CUDA_ERROR_OUT_OF_MEMORY);
}

static void a_graph_freezes_its_arguments_and_counts_at_each_replay(void **state) {
    (void)state;
    int amount = 5;
    CUdeviceptr total = device_integer(0);
    gpusim_counters before = rig.sim->counters();
    begin_capture();
    assert_succeeds(add(rig.stream, total, &amount));
    assert_succeeds(add(rig.stream, total, &amount));
    CUgraphExec graph = end_capture();
    assert_int_equal(rig.sim->counters().launches, before.launches);
    amount = 1000;
    for (int i = 0; i < 3; i++) {
        assert_succeeds(cuGraphLaunch(graph, rig.stream));
    }
    assert_succeeds(cuGraphExecDestroy(graph));
    assert_int_equal(integer_at(total), 30);
    gpusim_counters after = rig.sim->counters();
    assert_int_equal(after.launches - before.launches, 6);
    assert_int_equal(after.graph_launches - before.graph_launches, 3);
    assert_int_equal(after.synchronisations - before.synchronisations, 1);
    assert_int_equal(after.bytes_to_host - before.bytes_to_host, sizeof amount);
    assert_int_equal(after.bytes_to_device, before.bytes_to_device);
    assert_int_equal(after.live_objects, before.live_objects);
}

static void an_allocation_and_a_blocking_copy_are_counted(void **state) {
    (void)state;
    gpusim_counters before = rig.sim->counters();
    device_array("twelve bytes", 12);
    gpusim_counters after = rig.sim->counters();
    assert_int_equal(after.calls - before.calls, 2);
    assert_int_equal(after.allocations - before.allocations, 1);
    assert_int_equal(after.live_allocations - before.live_allocations, 1);
    assert_int_equal(after.synchronisations - before.synchronisations, 1);
    assert_int_equal(after.bytes_to_device - before.bytes_to_device, 12);
}

#define assert_breaks_capture(call)                                                                          \
    (begin_capture(), assert_caught(call, "during capture"), assert_capture_broken())

static void what_blocks_breaks_a_capture(void **state) {
    (void)state;
    int value = 0;
    CUdeviceptr array = device_integer(0);
    CUdeviceptr other = 0;
    assert_breaks_capture(cuStreamSynchronize(rig.stream));
    assert_breaks_capture(cuCtxSynchronize());
    assert_breaks_capture(cuMemAlloc(&other, 8));
    assert_breaks_capture(cuMemFree(array));
    assert_breaks_capture(cuMemcpyDtoH(&value, array, sizeof value));
    assert_breaks_capture(cuMemcpyHtoDAsync(array, &value, sizeof value, rig.stream));
    assert_breaks_capture(add(NULL, array, &value));
    assert_caught(cuStreamBeginCapture(NULL, CU_STREAM_CAPTURE_MODE_GLOBAL), "legacy stream cannot");
}

static void a_graph_that_outlives_what_it_uses_is_caught(void **state) {
    (void)state;
    CUdeviceptr total = 0;
    assert_succeeds(cuMemAlloc(&total, sizeof(int)));
    begin_capture();
    assert_succeeds(add(rig.stream, total, &(int){1}));
    CUgraphExec graph = end_capture();
    assert_succeeds(cuMemFree(total));
    assert_succeeds(cuGraphLaunch(graph, rig.stream));
    assert_caught(cuStreamSynchronize(rig.stream), "is freed memory");
    assert_succeeds(cuModuleUnload(rig.module));
    assert_succeeds(cuModuleLoadData(&rig.module, ADD_PTX));
    assert_succeeds(cuGraphLaunch(graph, rig.stream));
    assert_caught(cuStreamSynchronize(rig.stream), "has been unloaded");
    assert_succeeds(cuGraphExecDestroy(graph));
    assert_caught(cuGraphLaunch(graph, rig.stream), "has been destroyed");
}

static void the_current_context_is_checked(void **state) {
    (void)state;
    int value = 0;
    CUdeviceptr array = device_integer(0);
    CUcontext other = NULL;
    assert_succeeds(cuCtxPopCurrent(NULL));
    assert_caught(cuStreamSynchronize(rig.stream), "no context is current");
    assert_caught(cuMemFree(array), "no context is current");
    assert_succeeds(cuDevicePrimaryCtxRetain(&other, 1));
    assert_succeeds(cuCtxSetCurrent(other));
    assert_caught(cuStreamSynchronize(rig.stream), "belongs to another context");
    assert_caught(cuMemcpyDtoH(&value, array, sizeof value), "another device");
    assert_succeeds(cuCtxSetCurrent(rig.context));
    assert_succeeds(cuDevicePrimaryCtxRelease(1));
    assert_caught(cuDevicePrimaryCtxRelease(1), "not retained");
}

static void what_cannot_be_translated_stops_the_load(void **state) {
    (void)state;
    static const char *const refusals[][2] = {
        {ADD_PTX_WITH("sm_75", "sad.s32 %r1, %r1, %r0, 0;"), "line 7: unknown instruction 'sad.s32'"},
        {ADD_PTX_WITH("sm_75", "add.sat.s32 %r1, %r1, %r0;"), "unknown instruction"},
        {ADD_PTX_WITH("sm_75", "add.f16 %r1, %r1, %r0;"), "unknown instruction"},
        {ADD_PTX_WITH("sm_75", "add.s32 %r1, %r1;"), "with 2 operands"},
        {ADD_PTX_WITH("sm_75", "mov.u32 %r1, %clock;"), "'%clock' is neither"},
        {ADD_PTX_WITH("sm_75", "atom.global.add.f32 %r1, [%address], %r0;"), "floating-point atomic"},
        {ADD_PTX_WITH("sm_75", "{"), "ends too soon"},
        {ADD_PTX_WITH("sm_900", ""), "too new"},
    };
    CUmodule module = NULL;
    for (size_t i = 0; i < LENGTH(refusals); i++) {
        assert_caught(cuModuleLoadData(&module, refusals[i][0]), refusals[i][1]);
    }
    assert_int_equal(cuModuleLoadData(&module, "\177ELF"), CUDA_ERROR_NO_BINARY_FOR_GPU);
    assert_int_equal(rig.sim->violation_count(), 0);
}

static void the_nth_call_fails(void **state) {
    (void)state;
    CUdeviceptr array = 0;
    CUdeviceptr other = 0;
    int64_t before = rig.sim->counters().injected_failures;
    rig.sim->fail_at(2, GPUSIM_ONCE);
    assert_succeeds(cuStreamSynchronize(rig.stream));
    assert_int_equal(cuMemAlloc(&array, 8), CUDA_ERROR_OUT_OF_MEMORY);
    assert_succeeds(cuMemAlloc(&array, 8));

    rig.sim->fail_at(1, GPUSIM_FROM_THEN_ON);
    assert_succeeds(cuCtxPopCurrent(NULL));
    assert_int_equal(cuCtxPushCurrent(rig.context), CUDA_ERROR_UNKNOWN);
    assert_succeeds(cuMemFree(array));
    assert_int_equal(cuCtxPushCurrent(rig.context), CUDA_ERROR_UNKNOWN);
    rig.sim->fail_at(0, GPUSIM_ONCE);
    assert_succeeds(cuCtxPushCurrent(rig.context));
    assert_int_equal(rig.sim->counters().injected_failures - before, 3);

    CUgraph graph = NULL;
    begin_capture();
    rig.sim->fail_at(1, GPUSIM_ONCE);
    assert_int_equal(cuStreamEndCapture(rig.stream, &graph), CUDA_ERROR_OUT_OF_MEMORY);
    assert_succeeds(cuMemAlloc(&other, 8)); /* the capture has ended */
    assert_succeeds(cuMemFree(other));
}

static void a_failed_wait_lets_pageable_memory_go(void **state) {
    (void)state;
    int value = 1;
    assert_succeeds(cuMemcpyDtoHAsync(&value, device_integer(2), sizeof value, rig.stream));
    rig.sim->fail_at(1, GPUSIM_ONCE);
    assert_int_equal(cuStreamSynchronize(rig.stream), CUDA_ERROR_UNKNOWN);
    assert_succeeds(cuStreamSynchronize(rig.stream));
    assert_int_equal(value, 1);
}

static int open_and_load(void **state) {
    rig_open(state);
    return cuModuleLoadData(&rig.module, ADD_PTX);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missing_synchronisation_shows_stale_data),
        cmocka_unit_test(a_blocking_stream_is_ordered_with_the_legacy_stream),
        cmocka_unit_test(pinned_memory_is_read_late_and_pageable_memory_at_once),
        cmocka_unit_test(rectangles_are_filled_and_copied),
        cmocka_unit_test(bad_copies_and_frees_are_caught),
        cmocka_unit_test(a_graph_freezes_its_arguments_and_counts_at_each_replay),
        cmocka_unit_test(an_allocation_and_a_blocking_copy_are_counted),
        cmocka_unit_test(what_blocks_breaks_a_capture),
        cmocka_unit_test(a_graph_that_outlives_what_it_uses_is_caught),
        cmocka_unit_test(the_current_context_is_checked),
        cmocka_unit_test(what_cannot_be_translated_stops_the_load),
        cmocka_unit_test(the_nth_call_fails),
        cmocka_unit_test(a_failed_wait_lets_pageable_memory_go)};
    return cmocka_run_group_tests(tests, open_and_load, rig_close);
}
