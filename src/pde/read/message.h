/* Errors and warnings that point into a file. */
#ifndef PINN_PDE_READ_MESSAGE_H
#define PINN_PDE_READ_MESSAGE_H

#include <stdarg.h>

#include "pde/problem.h"

/* "FILE:LINE:COLUMN: error: MESSAGE", the source line and a caret.  */
__attribute__((format(printf, 4, 0))) void message_write_error(const source_file *file, source_place place,
                                                               error *err, const char *format,
                                                               va_list arguments);

/* The same. Returns PINN_INPUT_ERROR. */
__attribute__((format(printf, 4, 5))) pinn_status message_error(const source_file *file, source_place place,
                                                                error *err, const char *format, ...);

/* Adds a warning of the same form to the problem. Running out of memory fails its arena. */
__attribute__((format(printf, 4, 5))) void message_warn(problem *target, const source_file *file,
                                                        source_place place, const char *format, ...);

/* Where a place lies in the file's contents; the end of the line or the file if it lies beyond. */
const char *message_locate(const source_file *file, source_place place);

#endif
