#include "solving.h"

#include <string.h>

pinn_status try_solve(const char *yaml, const char *csv, solve_options options, const char *override,
                      solved *run, error *err) {
    *run = (solved){0};
    source_file data = {"data.csv", csv, csv ? strlen(csv) : 0};
    problem_source source = {
        {"test.yaml", yaml, strlen(yaml)}, override != NULL, &override, csv != NULL, &data};
    options.device = "cpu";
    options.threads = 1;
    TRY(problem_read(&source, &run->problem, err));
    return solve_run(run->problem, &options, &run->model, &run->result, err);
}

solved solve_text(const char *yaml, solve_options options, const char *override) {
    solved run;
    error err;
    assert_ok(try_solve(yaml, NULL, options, override, &run, &err), &err);
    return run;
}

solved solve_with_data(const char *yaml, const char *csv) {
    solved run;
    error err;
    assert_ok(try_solve(yaml, csv, (solve_options){0}, NULL, &run, &err), &err);
    return run;
}

void solved_free(solved *run) {
    solve_result_free(&run->result);
    model_free(run->model);
    problem_free(run->problem);
}

static bool any_holds(int count, const char **sentences, const char *words) {
    for (int i = 0; i < count; i++)
        if (strstr(sentences[i], words))
            return true;
    return false;
}

bool solved_warns(const solved *run, const char *words) {
    return any_holds(run->result.warning_count, run->result.warnings, words);
}

bool solved_chose(const solved *run, const char *words) {
    return any_holds(run->result.choice_count, run->result.choices, words);
}
