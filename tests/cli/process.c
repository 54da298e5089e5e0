#include "cli/process.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

enum { PATIENCE_SECONDS = 120, POLLS_PER_SECOND = 100 };

process_outcome outcome;

pid_t process_start(const char *command) {
    char script[4096];
    snprintf(script, sizeof script, "PATH='%s':$PATH; exec >stdout 2>stderr </dev/null; %s", PINN_BUILD_DIR,
             command);
    remove("stdout");
    remove("stderr");
    pid_t child = fork();
    if (child == 0) {
        /* Survives exec, so that a failed test leaves no endless run behind. */
        alarm(4 * PATIENCE_SECONDS);
        execl("/bin/sh", "sh", "-c", script, (char *)NULL);
        _exit(127);
    }
    assert_true(child > 0);
    return child;
}

int process_wait(pid_t child) {
    int status;
    struct rusage usage;
    assert_int_equal(wait4(child, &status, 0, &usage), child);
    text_free(&outcome.out);
    text_free(&outcome.err);
    outcome = (process_outcome){WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
                                scratch_read("stdout"), scratch_read("stderr"), usage.ru_maxrss};
    return outcome.status;
}

int process_run(const char *command) {
    return process_wait(process_start(command));
}

json_t *process_json(void) {
    static json_t *parsed;
    json_decref(parsed);
    parsed = json_loads(text_string(&outcome.out), 0, NULL);
    if (!json_is_object(parsed))
        fail_msg("not one JSON object: %s", text_string(&outcome.out));
    return parsed;
}

double process_last_number(void) {
    const char *start = text_string(&outcome.out), *at = start + outcome.out.length;
    for (at -= at > start; at > start && at[-1] != ',' && at[-1] != '\n';)
        at--;
    char *end;
    double number = strtod(at, &end);
    return end == at ? NAN : number;
}

void process_await(const char *path, const char *words) {
    for (int poll = 0; poll < PATIENCE_SECONDS * POLLS_PER_SECOND; poll++) {
        text contents = {0};
        error err;
        bool is_there =
            file_read(path, 1 << 30, &contents, &err) == PINN_OK && strstr(text_string(&contents), words);
        text_free(&contents);
        if (is_there)
            return;
        nanosleep(&(struct timespec){.tv_nsec = 1000000000 / POLLS_PER_SECOND}, NULL);
    }
    fail_msg("%s never came to hold '%s'", path, words);
}
