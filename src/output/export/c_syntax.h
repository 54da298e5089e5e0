/* Names, numbers, comments and programs as source text that is both C and C++. */
#ifndef PINN_OUTPUT_EXPORT_C_SYNTAX_H
#define PINN_OUTPUT_EXPORT_C_SYNTAX_H

#include "expr/program.h"

/* ASCII letters and digits stay, and any other character becomes "_". A name that would not then start
 * with a letter gains "pinn_". NULL without memory. */
const char *c_identifier(arena *owner, const char *name);

/* Any text, for the inside of a block comment. Each new line starts with " * ". */
void c_append_comment(text *target, const char *words);

void c_append_number(text *target, double value);
void c_append_array(text *target, const char *name, size_t count, const double *values);

/* Defines `name(const double *column, const double *input, double *output)`. */
void c_append_program(text *target, const char *name, const program *code);

#endif
