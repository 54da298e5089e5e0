#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"

/* Returns where `length` more bytes may be written. */
static char *extend(text *target, size_t length) {
    if (target->failed ||
        !memory_reserve(&target->bytes, &target->capacity, target->length + length + 1, 1)) {
        target->failed = true;
        return NULL;
    }
    target->length += length;
    target->bytes[target->length] = '\0';
    return target->bytes + target->length - length;
}

void text_append(text *target, const void *bytes, size_t length) {
    char *end = extend(target, length);
    if (end && length > 0)
        memcpy(end, bytes, length);
}

void text_printf(text *target, const char *format, ...) {
    char line[256];
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (length < sizeof line) {
        text_append(target, line, length);
        return;
    }
    char *end = extend(target, length);
    if (end) {
        va_start(arguments, format);
        vsnprintf(end, length + 1, format, arguments);
        va_end(arguments);
    }
}

const char *text_string(const text *source) {
    return source->bytes ? source->bytes : "";
}

void text_free(text *target) {
    memory_free(target->bytes);
    *target = (text){0};
}
