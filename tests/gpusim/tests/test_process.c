/* What a whole command sees under scripts/gpusim.sh. The commands are this program, given a role. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "add.h"
#include "rig.h"

#define SELF "\"$SCRIPT\" \"$PROGRAM\" "

enum { DRIVER_FAILED = 3 };

static int play(const char *role) {
    if (cuInit(0) != CUDA_SUCCESS) {
        return DRIVER_FAILED;
    }
    rig_open(NULL);
    int value = 40;
    CUdeviceptr array = device_array(&value, sizeof value);
    if (strcmp(role, "touch") == 0) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        signal(SIGSEGV, SIG_DFL);
        return *(volatile int *)as_pointer(array);
    }
    if (strcmp(role, "leak") == 0) {
        rig.allocation_count = 0;
    } else if (strcmp(role, "ignore") == 0) {
        cuMemFree(array + 1);
    } else {
        assert_succeeds(cuModuleLoadData(&rig.module, ADD_PTX));
        assert_succeeds(launch("add", 1, 1, array, 2));
        download(&value, array, sizeof value);
        printf("%d\n", value);
    }
    return rig_close(NULL);
}

static void assert_command(const char *command, int want_status, const char *want_words) {
    char redirected[1024];
    char output[4096] = {0};
    snprintf(redirected, sizeof redirected, "{ %s; } 2>&1", command);
    FILE *pipe = popen(redirected, "r");
    assert_non_null(pipe);
    size_t length = fread(output, 1, sizeof output - 1, pipe);
    int status = pclose(pipe);
    status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    if (status != want_status || !strstr(output, want_words)) {
        fail_msg("%s gave status %d and: %.*s", command, status, (int)length, output);
    }
}

static void the_exit_status_tells_of_violations(void **state) {
    (void)state;
    assert_command(SELF "add", 0, "42\n");
    assert_command(SELF "leak", GPUSIM_EXIT_STATUS, "leaked at exit: 1 allocations and 0 objects");
    assert_command(SELF "ignore", GPUSIM_EXIT_STATUS, "gpusim: cuMemFree");
}

static void the_host_faults_on_device_memory(void **state) {
    (void)state;
    assert_command(SELF "touch", 128 + SIGSEGV, "");
}

static void the_environment_gives_the_settings(void **state) {
    (void)state;
    assert_command("GPUSIM_DEVICES=0 " SELF "add", DRIVER_FAILED, "");
    assert_command("GPUSIM_FAIL_AT=1 " SELF "add", DRIVER_FAILED, "");
    assert_command("GPUSIM_ORDER=sideways " SELF "add", GPUSIM_EXIT_STATUS, "forward, reversed or shuffled");
    assert_command("GPUSIM_FAIL_FROM=x " SELF "add", GPUSIM_EXIT_STATUS, "a whole number");
    assert_command("GPUSIM_COUNTERS=counters.txt " SELF "add && cat counters.txt", 0, "\nlaunches 1\n");
}

static void processes_share_the_cache(void **state) {
    (void)state;
    assert_command("export GPUSIM_CACHE='shared cache'; rm -rf \"$GPUSIM_CACHE\"; "
                   "for i in 1 2 3 4; do " SELF "add & done; wait; ls \"$GPUSIM_CACHE\" | grep -c .",
                   0, "42\n42\n42\n42\n1\n");
    assert_command("export GPUSIM_CACHE='shared cache'; for file in \"$GPUSIM_CACHE\"/*; do "
                   "echo damaged > \"$file\"; done; " SELF "add",
                   0, "42\n");
}

static void the_script_explains_its_use(void **state) {
    (void)state;
    assert_command("\"$SCRIPT\"", 2, "usage:");
    assert_command("GPUSIM_LIBRARY_DIR=. " SELF "add", 2, "has no libcuda.so.1");
}

int main(int count, char **arguments) {
    if (count > 1) {
        return play(arguments[1]);
    }
    setenv("SCRIPT", PINN_SOURCE_DIR "/scripts/gpusim.sh", 1);
    setenv("PROGRAM", arguments[0], 1);
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_exit_status_tells_of_violations),
                                       cmocka_unit_test(the_host_faults_on_device_memory),
                                       cmocka_unit_test(the_environment_gives_the_settings),
                                       cmocka_unit_test(processes_share_the_cache),
                                       cmocka_unit_test(the_script_explains_its_use)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
