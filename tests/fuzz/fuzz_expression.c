/* An expression, as `pinn eval` is given it. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "pde/problem.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const char yaml[] = "domain: {x: {range: [0, 1], count: 2}, t: [0, 2]}\n"
                           "parameters: {k: 2, D: {guess: 1}, eps: {range: [1, 2]}}\n"
                           "unknowns: {u: [x, t], m: [t]}\n"
                           "define: {flux: -k*grad(u), f: sin(t)}\n"
                           "shapes: {hole: {disk: {center: [0.5, 0.5], radius: 0.1}}}\n"
                           "region: box - hole\n"
                           "equations: u_t = m\n";

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    problem *read = NULL;
    error err;
    if (problem_read(&(problem_source){.file = {"p.yaml", yaml, sizeof yaml - 1}}, &read, &err) != PINN_OK)
        abort();
    text written = {0}, printed = {0};
    text_append(&written, data, size);
    expr parsed = EXPR_NONE;
    pinn_status status = problem_parse_expression(read, text_string(&written), &parsed, &err);
    if (status == PINN_OK)
        problem_print_expression(read, parsed, &printed);
    else if (status != PINN_INPUT_ERROR || strncmp(err.message, "<expression>:", 13) != 0)
        abort();
    text_free(&written);
    text_free(&printed);
    problem_free(read);
    return 0;
}
