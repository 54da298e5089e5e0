#include "pde/read/message.h"

#include <stdio.h>
#include <string.h>

#include "base/utf8.h"
#include "pde/read/array.h"

/* A long line is shown only around the caret. */
enum { SHOWN_BEFORE = 80, SHOWN_AFTER = 60, SHOWN_BYTES = 4 * (SHOWN_BEFORE + SHOWN_AFTER) + 8 };
enum { SENTENCE_SIZE = 1100 };

static bool ends_line(char c) {
    return c == '\0' || c == '\n';
}

static const char *skip_characters(const char *at, int count) {
    for (; count > 0 && !ends_line(*at); count--)
        utf8_next(&at);
    return at;
}

const char *message_locate(const source_file *file, source_place place) {
    const char *at = file->contents;
    for (int line = 1; line < place.line && *at; at++)
        line += *at == '\n';
    return skip_characters(at, place.column - 1);
}

/* A control character could break the line or command a terminal. */
static void blank_controls(char *string) {
    for (; *string; string++)
        if ((unsigned char)*string < ' ' || *string == '\x7f')
            *string = ' ';
}

__attribute__((format(printf, 5, 0))) static void write_sentence(char *sentence, const char *file_name,
                                                                 source_place place, const char *severity,
                                                                 const char *format, va_list arguments) {
    char position[32] = "";
    if (place.line > 0)
        snprintf(position, sizeof position, ":%d:%d", place.line, place.column > 0 ? place.column : 1);
    int length = snprintf(sentence, SENTENCE_SIZE, "%.400s%s: %s: ", file_name, position, severity);
    vsnprintf(sentence + length, (size_t)(SENTENCE_SIZE - length), format, arguments);
    blank_controls(sentence);
    utf8_mend(sentence);
}

/* Returns the width of what stands before the caret. */
static int write_excerpt(char *excerpt, const source_file *file, source_place place) {
    int hidden = place.column > SHOWN_BEFORE ? place.column - SHOWN_BEFORE : 0;
    const char *start = message_locate(file, (source_place){place.line, hidden + 1});
    const char *caret = skip_characters(start, place.column - 1 - hidden);
    const char *end = skip_characters(caret, SHOWN_AFTER);
    snprintf(excerpt, SHOWN_BYTES, "%s%.*s%s", hidden > 0 ? "..." : "", (int)(end - start), start,
             ends_line(*end) ? "" : "...");
    blank_controls(excerpt);
    utf8_mend(excerpt);
    int width = hidden > 0 ? 3 : 0;
    while (start < caret)
        width += utf8_width(utf8_next(&start));
    return width;
}

__attribute__((format(printf, 5, 0))) static void write_message(const source_file *file, source_place place,
                                                                const char *severity, error *whole,
                                                                const char *format, va_list arguments) {
    char sentence[SENTENCE_SIZE];
    write_sentence(sentence, file->name, place, severity, format, arguments);
    if (place.line <= 0) {
        error_write(whole, "%s", sentence);
        return;
    }
    char excerpt[SHOWN_BYTES];
    int width = write_excerpt(excerpt, file, place);
    error_write(whole, "%s\n%s\n%*s^", sentence, excerpt, width, "");
}

void message_write_error(const source_file *file, source_place place, error *err, const char *format,
                         va_list arguments) {
    write_message(file, place, "error", err, format, arguments);
}

pinn_status message_error(const source_file *file, source_place place, error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    message_write_error(file, place, err, format, arguments);
    va_end(arguments);
    return PINN_INPUT_ERROR;
}

void message_warn(problem *target, const source_file *file, source_place place, const char *format, ...) {
    error whole;
    va_list arguments;
    va_start(arguments, format);
    write_message(file, place, "warning", &whole, format, arguments);
    va_end(arguments);
    const char *warning = arena_string(&target->memory, whole.message, strlen(whole.message));
    if (warning)
        ARRAY_APPEND(&target->memory, target->warnings, target->warning_count, &warning);
}

pinn_status problem_error(const problem *source, source_place place, error *err, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    message_write_error(&source->source.file, place, err, format, arguments);
    va_end(arguments);
    return PINN_INPUT_ERROR;
}
