#include "output/prose.h"

#include <stdint.h>
#include <string.h>

/* Returns the length of the sequence, or 0 if it is malformed. */
static size_t decode(const unsigned char *bytes, uint32_t *code) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4)
        return 0;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fU);
    }
    return *code >= smallest[length] && *code <= 0x10ffff ? length : 0;
}

static bool is_printable(uint32_t code) {
    bool is_control = (code < 0x20 && code != '\n') || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool is_no_character = (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff;
    return !is_control && !reorders && !is_no_character;
}

bool prose_next(const char **cursor, char character[5]) {
    if (**cursor == '\0')
        return false;
    uint32_t code = 0;
    size_t length = decode((const unsigned char *)*cursor, &code);
    memset(character, 0, 5);
    if (length > 0 && is_printable(code))
        memcpy(character, *cursor, length);
    else
        character[0] = ' ';
    *cursor += length > 0 ? length : 1;
    return true;
}

int prose_length(const char *string) {
    char character[5];
    int length = 0;
    while (prose_next(&string, character))
        length++;
    return length;
}

void prose_append_line(text *target, const char *string, int limit) {
    char character[5];
    for (int count = 1; count <= limit && prose_next(&string, character); count++) {
        if (count == limit && *string != '\0')
            text_printf(target, "…");
        else
            text_printf(target, "%s", character[0] == '\n' ? " " : character);
    }
}

void prose_append_markup(text *target, const char *string) {
    static const char special[] = "<>&\"'";
    static const char *const entities[] = {"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"};
    char character[5];
    while (prose_next(&string, character)) {
        const char *found = strchr(special, character[0]);
        const char *written = found ? entities[found - special] : character;
        text_append(target, written, strlen(written));
    }
}
