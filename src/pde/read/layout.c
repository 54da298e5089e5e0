#include "pde/read/layout.h"

#include <string.h>

#include "base/utf8.h"

source_file layout_copy(const source_file *file, arena *owner) {
    source_file copy = {.name = arena_string(owner, file->name, strlen(file->name))};
    char *contents = arena_allocate(owner, file->length + 1, 1);
    if (!contents)
        return copy;
    size_t start = file->length >= 3 && memcmp(file->contents, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (size_t i = start; i < file->length; i++) {
        if (file->contents[i] != '\r')
            contents[copy.length++] = file->contents[i];
        else if (i + 1 == file->length || file->contents[i + 1] != '\n')
            contents[copy.length++] = '\n';
    }
    copy.contents = contents;
    return copy;
}

/* A tab stands for one step of the lines that spaces indent. Where there are none, two columns line up
 * what follows "- " with the next tab stop. */
static int tab_width(const char *contents) {
    size_t width = 0;
    for (const char *at = strchr(contents, '\n'); at; at = strchr(at + 1, '\n')) {
        size_t spaces = strspn(at + 1, " ");
        if (spaces > 1 && !strchr("\t\n#", at[1 + spaces]) && (width == 0 || spaces < width))
            width = spaces;
    }
    return width == 0 || width > 8 ? 2 : (int)width;
}

/* YAML also breaks lines at these, which would put its line numbers out of step with an editor's. */
static bool is_rare_break(int character) {
    return character == 0x85 || character == 0x2028 || character == 0x2029;
}

static const char *expand_line(const char *at, int width, text *expanded, int *shift) {
    bool is_indenting = true;
    for (int column = 0; *at && *at != '\n'; column++) {
        const char *start = at;
        int character = utf8_next(&at);
        bool is_space = utf8_is_space(character) || is_rare_break(character);
        is_indenting = is_indenting && (is_space || character == '-');
        if (is_indenting && character == '\t') {
            int spaces = width - (column + *shift) % width;
            text_append(expanded, "        ", (size_t)spaces);
            *shift += spaces - 1;
        } else if (is_space) {
            text_append(expanded, " ", 1);
        } else {
            text_append(expanded, start, (size_t)(at - start));
        }
    }
    return at;
}

int *layout_expand(const char *contents, text *expanded, arena *owner, int *line_count) {
    *line_count = 1;
    for (const char *at = contents; *at; at++)
        *line_count += *at == '\n';
    int *shifts = ARENA_NEW(owner, int, *line_count);
    int width = tab_width(contents);
    for (int line = 0; shifts && *contents; line++) {
        contents = expand_line(contents, width, expanded, &shifts[line]);
        if (*contents == '\n')
            text_append(expanded, contents++, 1);
    }
    return expanded->failed ? NULL : shifts;
}
