#include "reading.h"

#define SOLVED LINE "  - u'' = 1\n"

/* `start`, `count` copies of `unit`, then `end`. In the unit, # is the copy's number and @ the next one. */
static text repeated(const char *start, const char *unit, int count, const char *end) {
    text yaml = {0};
    text_printf(&yaml, "%s", start);
    for (int i = 0; i < count; i++)
        for (const char *at = unit; *at; at++) {
            if (*at == '#' || *at == '@')
                text_printf(&yaml, "%d", i + (*at == '@'));
            else
                text_append(&yaml, at, 1);
        }
    text_printf(&yaml, "%s", end);
    return yaml;
}

typedef struct large_file {
    const char *start, *unit;
    int count;
    const char *end, *words;
} large_file;

static void files_past_a_limit_are_refused(void **state) {
    (void)state;
    static const large_file cases[] = {
        {SOLVED, "          \n", 100000, "", "larger than the limit of 1 MiB"},
        {SOLVED "name: ", "[", 100000, "", "nest deeper than the limit of 64"},
        {SOLVED "define:\n  a0: &a0 [1]\n", "  a@: &a@ [*a#, *a#, *a#]\n", 40, "", "aliases expand"},
        {SOLVED "define:\n  a0: &a0 [1]\n", "  a@: &a@ [*a#]\n", 99, "", "nest deeper"},
        {LINE "  - u'' = ", "(", 100000, "", "nests deeper than the limit of 200"},
        {LINE "  - u'' = ", "-", 100000, "x", "nests deeper"},
        {LINE "  - u'' = ", "x^", 100000, "x", "nests deeper"},
        {LINE "  - u'' = ", "sin(#*x) + ", 9000, "x", "deep"},
        {SOLVED "define:\n", "  f#: 1 + f@\n", 9000, "", "definitions nest deeper"},
        {SOLVED "define:\n  f0: sin(x)\n", "  f@: f#(x + 1)*f#(2*x)\n", 60, "", "simplify"},
        {"domain: {x: {range: [0, 1], count: 1000}}\nunknowns: u\nequations: u = sum(x*sum(x*sum(x)))", "", 0,
         "", "simplify"},
        {LINE "  - u", "'", 7, " = 1", "limit of 6"},
        {LINE "  - u_", "x", 5000, " = 1", "limit of 6"},
        {LINE "  - d(u, x, 1e9) = 1", "", 0, "", "limit of 6"},
        {LINE "  - laplacian(u_xxxxx) = 1", "", 0, "", "limit of 6"},
        {"domain: {x: {range: [0, 1], count: 1e9}}\n", "", 0, "", "limit of 1024"},
        {"domain: {x: [0, 1]}\nunknowns:\n", "  - u#\n", 300, "", "limit of 256"},
        {LINE, "  - u = #\n", 5000, "", "limit of 4096"},
        {SOLVED "network: {hidden: [", "8, ", 40, "8]}", "limit of 32"},
        {SOLVED "network: {hidden: [1e6]}", "", 0, "", "limit of 4096"},
        {SOLVED "network: {hidden: [", "4096, ", 9, "8]}", "weights"},
        {SOLVED "sampling: {points: 1e30}", "", 0, "", "limit"},
        {SOLVED "sampling: {step: 1e-300}", "", 0, "", "limit"},
        {SOLVED "shapes:\n  s0: box\n", "  s@: s# + s#\n", 40, "region: s40\n", "limit of 1024"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        text yaml = repeated(cases[i].start, cases[i].unit, cases[i].count, cases[i].end);
        assert_source_refused(source_of(text_string(&yaml)), "p.yaml:", cases[i].words);
        text_free(&yaml);
    }
}

static void large_real_files_pass(void **state) {
    (void)state;
    static const large_file cases[] = {
        {LINE "  - u + u'' = ", "sin(@*pi*x)/@ + ", 2000, "x\n", NULL},
        {LINE "  - u + u'' = f60\ndefine:\n  f0: x\n", "  f@: f#*(1 - f#)\n", 60, "", NULL},
        {SOLVED "parameters:\n", "  p#: #\n", 20000, "conditions: u(0) = p19999\n", NULL},
        {SOLVED "conditions:\n", "  - u(#/1000) = #\n", 1000, "", NULL},
        {"domain: {x: {range: [0, 1], count: 300}}\nunknowns: u\nequations: laplacian(u) = u + 1\n", "", 0,
         "", NULL},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        text yaml = repeated(cases[i].start, cases[i].unit, cases[i].count, cases[i].end);
        problem *read = check_yaml(text_string(&yaml));
        assert_int_equal(read->warning_count, 0);
        problem_free(read);
        text_free(&yaml);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_past_a_limit_are_refused),
        cmocka_unit_test(large_real_files_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
