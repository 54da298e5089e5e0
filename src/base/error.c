#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void error_write(error *err, const char *format, ...) {
    /* Through a copy, so that a new message may quote the old one. */
    char message[ERROR_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(err->message, message, strlen(message) + 1);
}
