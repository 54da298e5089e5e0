/* The words and signs of expressions. */
#ifndef PINN_PDE_READ_TOKEN_H
#define PINN_PDE_READ_TOKEN_H

#include <stdbool.h>
#include <stddef.h>

typedef enum token_kind {
    TOKEN_END,
    TOKEN_INVALID,
    TOKEN_NUMBER,
    TOKEN_NAME,
    TOKEN_PRIMES,      /* `number` of them */
    TOKEN_SUPERSCRIPT, /* a power of `number` */
    TOKEN_PLUS,
    TOKEN_MINUS,
    TOKEN_TIMES,
    TOKEN_DIVIDE,
    TOKEN_POWER,
    TOKEN_AMPERSAND,
    TOKEN_LESS,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER,
    TOKEN_GREATER_EQUAL,
    TOKEN_EQUALS,
    TOKEN_COMMA,
    TOKEN_OPEN,
    TOKEN_CLOSE,
    TOKEN_OPEN_BRACKET,
    TOKEN_CLOSE_BRACKET,
    /* Names to the scanner; the parser tells them by where they stand. */
    TOKEN_AND,
    TOKEN_OR
} token_kind;

typedef struct token {
    token_kind kind;
    size_t start, end;
    double number;
} token;

/* The first token at or after the byte `from`. */
token token_scan(const char *written, size_t from);

/* Whether the whole string is one name. */
bool token_is_name(const char *written);

#endif
