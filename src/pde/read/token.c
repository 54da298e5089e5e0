#include "pde/read/token.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"

#define DIGITS "0123456789"

/* A longer spelling comes before its own beginning. */
static const struct {
    const char *spelling;
    token_kind kind;
    int number;
} signs[] = {
    {"+", TOKEN_PLUS, 0},        {"-", TOKEN_MINUS, 0},        {"**", TOKEN_POWER, 0},
    {"*", TOKEN_TIMES, 0},       {"/", TOKEN_DIVIDE, 0},       {"^", TOKEN_POWER, 0},
    {"(", TOKEN_OPEN, 0},        {")", TOKEN_CLOSE, 0},        {",", TOKEN_COMMA, 0},
    {"=", TOKEN_EQUALS, 0},      {"[", TOKEN_OPEN_BRACKET, 0}, {"]", TOKEN_CLOSE_BRACKET, 0},
    {"<=", TOKEN_LESS_EQUAL, 0}, {"<", TOKEN_LESS, 0},         {">=", TOKEN_GREATER_EQUAL, 0},
    {">", TOKEN_GREATER, 0},     {"&", TOKEN_AMPERSAND, 0},    {"'", TOKEN_PRIMES, 1},
    {"−", TOKEN_MINUS, 0},       {"–", TOKEN_MINUS, 0},        {"×", TOKEN_TIMES, 0},
    {"·", TOKEN_TIMES, 0},       {"⋅", TOKEN_TIMES, 0},        {"∗", TOKEN_TIMES, 0},
    {"÷", TOKEN_DIVIDE, 0},      {"≤", TOKEN_LESS_EQUAL, 0},   {"≥", TOKEN_GREATER_EQUAL, 0},
    {"’", TOKEN_PRIMES, 1},      {"′", TOKEN_PRIMES, 1},       {"″", TOKEN_PRIMES, 2},
    {"‴", TOKEN_PRIMES, 3},      {"²", TOKEN_SUPERSCRIPT, 2},  {"³", TOKEN_SUPERSCRIPT, 3},
    {"⁴", TOKEN_SUPERSCRIPT, 4},
};

static bool is_between(int character, int first, int last) {
    return character >= first && character <= last;
}

/* Beyond ASCII, a letter is whatever lies outside the blocks of punctuation and symbols. */
static bool is_letter(int character) {
    if (character < 0xC0)
        return is_between(character, 'a', 'z') || is_between(character, 'A', 'Z') || character == '_' ||
               character == 0xB5;
    if (is_between(character, 0x2080, 0x209C) || is_between(character, 0x2100, 0x214F) || character == 0x221E)
        return true; /* subscripts, letterlike symbols and infinity, as in T_∞ */
    return character != 0xD7 && character != 0xF7 && !is_between(character, 0x2000, 0x2BFF) &&
           !is_between(character, 0x3000, 0x303F) && !is_between(character, 0xFE00, 0xFFFF) &&
           !is_between(character, 0x1F000, 0x1FFFF);
}

static const char *skip_name(const char *at) {
    for (;;) {
        const char *next = at;
        int character = utf8_next(&next);
        if (!is_letter(character) && !is_between(character, '0', '9'))
            return at;
        at = next;
    }
}

static const char *skip_number(const char *at) {
    at += strspn(at, DIGITS);
    if (*at == '.')
        at += 1 + strspn(at + 1, DIGITS);
    if (*at != 'e' && *at != 'E')
        return at;
    const char *exponent = at + 1 + (at[1] == '+' || at[1] == '-');
    size_t digits = strspn(exponent, DIGITS);
    return digits > 0 ? exponent + digits : at;
}

static const char *scan_sign(const char *at, token *scanned) {
    for (size_t i = 0; i < sizeof signs / sizeof signs[0]; i++) {
        size_t length = strlen(signs[i].spelling);
        if (strncmp(at, signs[i].spelling, length) == 0) {
            scanned->kind = signs[i].kind;
            scanned->number = signs[i].number;
            return at + length;
        }
    }
    scanned->kind = TOKEN_INVALID;
    utf8_next(&at);
    return at;
}

token token_scan(const char *written, size_t from) {
    const char *at = written + from;
    const char *next = at;
    int character = utf8_next(&next);
    for (; utf8_is_space(character); character = utf8_next(&next))
        at = next;
    token scanned = {.kind = TOKEN_END, .start = (size_t)(at - written)};
    if (is_between(character, '0', '9') || (character == '.' && is_between(at[1], '0', '9'))) {
        scanned.kind = TOKEN_NUMBER;
        scanned.number = strtod(at, NULL);
        at = skip_number(at);
    } else if (is_letter(character)) {
        scanned.kind = TOKEN_NAME;
        at = skip_name(at);
    } else if (character != 0) {
        at = scan_sign(at, &scanned);
    }
    scanned.end = (size_t)(at - written);
    return scanned;
}

bool token_is_name(const char *written) {
    token first = token_scan(written, 0);
    return first.kind == TOKEN_NAME && first.start == 0 && written[first.end] == '\0';
}
