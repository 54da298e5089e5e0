/* Reading problems from strings. */
#ifndef PINN_TESTS_READ_READING_H
#define PINN_TESTS_READ_READING_H

#include <stdio.h>
#include <string.h>

#include "pde/problem.h"
#include "support/check.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Each is the first three lines of a problem. */
#define LINE "domain: {x: [0, 1]}\nunknowns: [u]\nequations:\n"
#define SQUARE "domain: {x: [0, 1], y: [0, 1]}\nunknowns: [u]\nequations:\n"
#define ROD "domain: {x: [0, 1], t: [0, 2]}\nunknowns: [u]\nequations:\n"
#define CLOCK "domain: {t: [0, 2]}\nunknowns: [y]\nequations:\n"

static inline problem_source source_of(const char *yaml) {
    return (problem_source){.file = {"p.yaml", yaml, strlen(yaml)}};
}

/* Reads it and looks for mistakes. *read is NULL after an error. */
static inline pinn_status check_source(const problem_source *source, problem **read, error *err) {
    TRY(problem_read(source, read, err));
    pinn_status status = problem_find_mistakes(*read, err);
    if (status != PINN_OK) {
        problem_free(*read);
        *read = NULL;
    }
    return status;
}

static inline problem *read_source(problem_source source) {
    problem *read = NULL;
    error err;
    assert_ok(problem_read(&source, &read, &err), &err);
    return read;
}

static inline problem *check_yaml(const char *yaml) {
    problem *read = read_source(source_of(yaml));
    error err;
    assert_ok(problem_find_mistakes(read, &err), &err);
    return read;
}

static inline problem *read_yaml(const char *yaml) {
    return read_source(source_of(yaml));
}

static inline void assert_message(const char *message, const char *start, const char *words) {
    if (strncmp(message, start, strlen(start)) != 0 || !strstr(message, words))
        fail_msg("wanted \"%s ... %s\", but got:\n%s", start, words, message);
}

static inline void assert_source_refused(problem_source source, const char *start, const char *words) {
    problem *read = NULL;
    error err;
    if (check_source(&source, &read, &err) != PINN_INPUT_ERROR)
        fail_msg("wanted \"%s ... %s\" for:\n%.600s", start, words, source.file.contents);
    assert_null(read);
    assert_message(err.message, start, words);
}

typedef struct complaint {
    const char *yaml;
    const char *place; /* "LINE:COLUMN", or just "LINE" */
    const char *words;
} complaint;

static inline void assert_all_refused(const complaint *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        char start[64];
        snprintf(start, sizeof start, "p.yaml:%s:", cases[i].place);
        assert_source_refused(source_of(cases[i].yaml), start, cases[i].words);
    }
}

static inline expr parse(problem *target, const char *written) {
    expr parsed = EXPR_NONE;
    error err;
    assert_ok(problem_parse_expression(target, written, &parsed, &err), &err);
    return parsed;
}

static inline void assert_printed(const problem *source, expr e, const char *want) {
    text printed = {0};
    problem_print_expression(source, e, &printed);
    assert_string_equal(text_string(&printed), want);
    text_free(&printed);
}

#endif
