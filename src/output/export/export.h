/* A trained model as a function that runs without this library. */
#ifndef PINN_OUTPUT_EXPORT_EXPORT_H
#define PINN_OUTPUT_EXPORT_EXPORT_H

#include "term/term.h"

typedef struct export_input {
    const char *name;
    double lower, upper;
} export_input;

/* The term samples a table whose columns are the inputs. Its probes are all frozen and it reads no scalar. */
typedef struct export_function {
    const char *name, *description; /* any text */
    int input_count;
    const export_input *inputs;
    const char *const *output_names; /* [term->body.output_count] */
    const term *term;
} export_function;

/* A header for C and C++ that defines NAME_eval(in, out). */
pinn_status export_c(const export_function *function, text *header, error *err);

/* An ONNX model from "input" [batch][input] to "output" [batch][output], in f64. */
pinn_status export_onnx(const export_function *function, text *file, error *err);

#endif
