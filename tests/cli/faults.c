/* Whatever goes wrong, the run folder keeps a whole run. */
#include <signal.h>

#include "cli/process.h"

static void make_earlier_run(void) {
    scratch_write("rod.yaml", ROD(2));
    assert_exit("pinn solve rod.yaml -o run --threads 1; cp -r run before", 0);
}

static void check_earlier_run_is_whole(void) {
    assert_exit("ls before | grep -c . && diff -r -x checkpoint.safetensors before run", 0);
    assert_out("4\n");
}

static void a_bad_file_gets_its_place(void **state) {
    (void)state;
    make_earlier_run();
    assert_exit("pinn solve missing.yaml -o run", 2);
    assert_err("missing.yaml: error:");
    assert_exit(": > empty.yaml; pinn solve empty.yaml -o run", 2);
    assert_err("empty.yaml:");
    scratch_write("broken.yaml", "domain: {x: [0, 1]}\nunknowns: u\nequations:\n  - u_xx = (1\n");
    assert_exit("pinn solve broken.yaml -o run", 2);
    assert_err("broken.yaml:4:");
    assert_exit("pinn solve run/model.safetensors -o run", 2);
    assert_err("not a text file");
    assert_exit("pinn solve rod.yaml -o rod.yaml", 2);
    assert_exit("pinn eval rod.yaml", 2);
    assert_err("not a pinn model");
    assert_exit("head -c 2000 run/model.safetensors > cut; pinn eval cut", 2);
    assert_err("truncated");
    check_earlier_run_is_whole();
}

static void a_full_disk_loses_no_model(void **state) {
    (void)state;
    make_earlier_run();
    assert_exit("ulimit -f 1; pinn solve rod.yaml -o run --seed 2 --threads 1", 1);
    assert_err("cannot write");
    check_earlier_run_is_whole();
    /* Room for the model, but not for the solution. */
    assert_exit("ulimit -f 200; pinn solve rod.yaml -o run --seed 2 --threads 1", 1);
    assert_err("safe in run/checkpoint.safetensors");
    check_earlier_run_is_whole();
    assert_exit("pinn solve rod.yaml -o run --seed 2 --threads 1 --resume", 3);
    assert_exit("pinn solve rod.yaml -o direct --seed 2 --threads 1", 3);
    assert_true(scratch_same("run/model.safetensors", "direct/model.safetensors"));
    assert_int_equal(scratch_count_files("run"), 4);
    assert_exit("pinn eval run > /dev/full", 1);
    assert_err("cannot write to standard output");
}

static void a_closed_pipe_loses_nothing(void **state) {
    (void)state;
    make_earlier_run();
    assert_exit("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; pinn solve rod.yaml -o piped --threads 1 >&4 2>&4",
                3);
    assert_true(scratch_same("run/model.safetensors", "piped/model.safetensors"));
    assert_int_equal(scratch_count_files("piped"), 4);
}

static void ctrl_c_leaves_a_model_to_resume(void **state) {
    (void)state;
    scratch_write("endless.yaml", ROD(1000000000));
    json_int_t steps[2] = {0};
    for (int round = 0; round < 2; round++) {
        pid_t child =
            process_start(round == 0 ? "exec pinn solve endless.yaml -o run --threads 1 --json"
                                     : "exec pinn solve endless.yaml -o run --threads 1 --json --resume");
        process_await("stderr", "Training on");
        kill(child, round == 0 ? SIGINT : SIGTERM);
        assert_int_equal(process_wait(child), 130);
        assert_out("\"status\": \"interrupted\"");
        assert_err("--resume");
        steps[round] = json_integer_value(json_object_get(process_json(), "steps"));
    }
    assert_true(steps[1] >= steps[0]);
    assert_exit("pinn eval run --at x=0,t=0", 0);
    assert_err("interrupted");
}

static void a_killed_run_keeps_its_checkpoint_and_the_earlier_run(void **state) {
    (void)state;
    make_earlier_run();
    scratch_write("endless.yaml", ROD(1000000000));
    pid_t child = process_start("exec pinn solve endless.yaml -o run --threads 1");
    process_await("run/checkpoint.safetensors", "");
    int second_status = process_run("pinn solve rod.yaml -o run");
    kill(child, SIGKILL);
    assert_int_equal(second_status, 1);
    assert_err("another run is writing");
    assert_int_equal(process_wait(child), 128 + SIGKILL);
    check_earlier_run_is_whole();
    assert_exit("pinn solve endless.yaml -o run --threads 1 --resume --time-limit 0.01 --seed 9", 2);
    assert_err("cannot resume");
    process_run("pinn solve endless.yaml -o run --threads 1 --resume --time-limit 0.01 --json");
    assert_true(json_integer_value(json_object_get(process_json(), "steps")) > 2);
    assert_int_equal(scratch_count_files("run"), 4);
}

static bool belongs_to(const char *run, const char *name) {
    char found[64], wanted[64];
    snprintf(found, sizeof found, "run/%s", name);
    snprintf(wanted, sizeof wanted, "%s/%s", run, name);
    return !scratch_exists(found) || scratch_same(found, wanted);
}

/* strace kills the run on entering its first rename, then its second, and so on. */
static void a_kill_at_any_rename_mixes_no_files(void **state) {
    (void)state;
    if (process_run("strace -o /dev/null true") != 0)
        skip();
    make_earlier_run();
    assert_exit("pinn solve rod.yaml -o after --seed 2 --threads 1", 3);
    int call = 1;
    for (int status = 128 + SIGKILL; status == 128 + SIGKILL; call++) {
        char command[256];
        snprintf(command, sizeof command,
                 "rm -r run; cp -r before run; ASAN_OPTIONS=detect_leaks=0 strace -o /dev/null -e "
                 "inject=/^rename:signal=KILL:when=%d "
                 "pinn solve rod.yaml -o run --seed 2 --threads 1",
                 call);
        status = process_run(command);
        const char *owner =
            scratch_same("run/model.safetensors", "before/model.safetensors") ? "before" : "after";
        assert_true(belongs_to(owner, "model.safetensors") && belongs_to(owner, "solution.csv") &&
                    belongs_to(owner, "history.csv"));
    }
    assert_int_equal(outcome.status, 3);
    assert_true(call > 5);
}

int main(int count, char **words) {
    const struct CMUnitTest slow_tests[] = {
        scratch_test(a_killed_run_keeps_its_checkpoint_and_the_earlier_run)};
    if (count > 1 && strcmp(words[1], "slow") == 0)
        return cmocka_run_group_tests(slow_tests, NULL, NULL);
    const struct CMUnitTest tests[] = {
        scratch_test(a_bad_file_gets_its_place),           scratch_test(a_full_disk_loses_no_model),
        scratch_test(a_closed_pipe_loses_nothing),         scratch_test(ctrl_c_leaves_a_model_to_resume),
        scratch_test(a_kill_at_any_rename_mixes_no_files),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
