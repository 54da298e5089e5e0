#include "output/prose.h"

#include <string.h>

#include "base/utf8.h"

static bool is_printable(int code) {
    bool is_control = (code < 0x20 && code != '\n') || (code >= 0x7f && code < 0xa0);
    bool reorders = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    bool is_no_character = code == UTF8_INVALID || code == 0xfffe || code == 0xffff;
    return !is_control && !reorders && !is_no_character;
}

bool prose_next(const char **cursor, char character[5]) {
    const char *start = *cursor;
    int code = utf8_next(cursor);
    memset(character, 0, 5);
    if (is_printable(code))
        memcpy(character, start, (size_t)(*cursor - start));
    else
        character[0] = ' ';
    return code != 0;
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
