/* Splits PTX into words and punctuation, and steps through them. */
#include <ctype.h>
#include <stdarg.h>

#include "ptx/translator.h"

static size_t word_length(const char *text) {
    size_t length = 0;
    for (;;) {
        char c = text[length];
        if (c == ':' && text[length + 1] == ':') {
            length += 2;
        } else if (isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%' || c == '.') {
            length++;
        } else {
            return length;
        }
    }
}

static size_t token_length(const char *text) {
    if (*text == '"') {
        size_t length = 1 + strcspn(text + 1, "\"\n");
        return length + (text[length] == '"');
    }
    size_t length = word_length(text);
    return length ? length : 1;
}

void read_tokens(translator *tr, const char *ptx) {
    tr->spellings = heap_zeroed(strlen(ptx) + 1, 2);
    char *spelling = tr->spellings;
    unsigned line = 1;
    while (*ptx) {
        if (isspace((unsigned char)*ptx)) {
            line += *ptx++ == '\n';
        } else if (ptx[0] == '/' && ptx[1] == '/') {
            ptx += strcspn(ptx, "\n");
        } else {
            size_t length = token_length(ptx);
            token next = {memcpy(spelling, ptx, length), line};
            APPEND(tr->tokens, tr->token_count, next);
            spelling += length + 1;
            ptx += length;
        }
    }
}

const char *peek(const translator *tr, size_t ahead) {
    return tr->position + ahead < tr->token_count ? tr->tokens[tr->position + ahead].text : "";
}

const char *take(translator *tr) {
    if (tr->position == tr->token_count) {
        refuse(tr, "the text ends too soon");
    }
    return tr->tokens[tr->position++].text;
}

bool take_if(translator *tr, const char *text) {
    bool matches = strcmp(peek(tr, 0), text) == 0;
    tr->position += matches;
    return matches;
}

void expect(translator *tr, const char *text) {
    const char *found = take(tr);
    if (strcmp(found, text) != 0) {
        refuse(tr, "expected '%s', not '%s'", text, found);
    }
}

size_t take_count(translator *tr) {
    const char *text = take(tr);
    char *end = NULL;
    size_t count = strtoull(text, &end, 0);
    if (*end || count > (size_t)1 << 30U) {
        refuse(tr, "expected a count, not '%s'", text);
    }
    return count;
}

unsigned current_line(const translator *tr) {
    return tr->position ? tr->tokens[tr->position - 1].line : 1;
}

void skip_line(translator *tr) {
    unsigned line = current_line(tr);
    while (tr->position < tr->token_count && tr->tokens[tr->position].line == line) {
        tr->position++;
    }
}

void skip_past(translator *tr, const char *text) {
    while (!take_if(tr, text)) {
        take(tr);
    }
}

void refuse(translator *tr, const char *format, ...) {
    char *message = tr->module->error;
    size_t used = (size_t)snprintf(message, sizeof tr->module->error, "PTX line %u: ", current_line(tr));
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, sizeof tr->module->error - used, format, arguments);
    va_end(arguments);
    longjmp(tr->failure, 1);
}

void emit(translator *tr, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(tr->out, format, arguments);
    va_end(arguments);
}
