#include <string.h>

#include "base/utf8.h"
#include "pde/read/document.h"
#include "pde/read/message.h"

int node_position(const node *map, const char *key) {
    for (int i = 0; map && map->kind == NODE_MAP && i < map->count; i++)
        if (strcmp(map->items[i]->key->text, key) == 0)
            return i;
    return -1;
}

const node *node_get(const node *map, const char *key) {
    int i = node_position(map, key);
    return i >= 0 && map->items[i]->kind != NODE_NULL ? map->items[i] : NULL;
}

int node_length(const node *list) {
    if (!list)
        return 0;
    return list->kind == NODE_LIST ? list->count : 1;
}

const node *node_at(const node *list, int i) {
    return list->kind == NODE_LIST ? list->items[i] : list;
}

typedef struct cursor {
    const char *at;
    source_place place;
} cursor;

static void advance(cursor *c) {
    int character = utf8_next(&c->at);
    if (character == '\n')
        c->place = (source_place){c->place.line + 1, 1};
    else if (character != 0)
        c->place.column++;
}

static bool is_on_space(const char *at) {
    return utf8_is_space(utf8_next(&at));
}

/* Steps over an anchor, a tag, an opening quote or the header of a block. Returns the quote, or 0. */
static char skip_opening(cursor *c, const char *content) {
    if (c->at == content)
        return 0; /* the text is not from YAML */
    while (*c->at == '&' || *c->at == '!') {
        while (*c->at && !is_on_space(c->at))
            advance(c);
        while (is_on_space(c->at))
            advance(c);
    }
    char first = *c->at;
    if (first == '"' || first == '\'') {
        advance(c);
        return first;
    }
    while ((first == '|' || first == '>') && *c->at && *c->at != '\n')
        advance(c);
    return 0;
}

/* Folding and escapes change only the spaces, so both sides are compared without them. */
static void skip_spaces(cursor *c, char quote) {
    for (;;) {
        if (quote == '"' && c->at[0] == '\\' && c->at[1] && strchr("\n \ttnr_", c->at[1]))
            advance(c);
        else if (!is_on_space(c->at))
            return;
        advance(c);
    }
}

static int written_length(const char *at, char quote) {
    if (quote == '\'' && *at == '\'')
        return 2;
    if (quote != '"' || *at != '\\')
        return 1;
    return 2 + 2 * (at[1] == 'x') + 4 * (at[1] == 'u') + 8 * (at[1] == 'U');
}

source_place node_place_within(const node *scalar, size_t offset) {
    if (scalar->kind != NODE_TEXT || scalar->place.line == 0)
        return scalar->place;
    cursor c = {message_locate(scalar->file, scalar->place), scalar->place};
    char quote = skip_opening(&c, scalar->text);
    const char *at = scalar->text;
    while (*at && at < scalar->text + offset) {
        if (utf8_is_space(utf8_next(&at)))
            continue;
        skip_spaces(&c, quote);
        for (int i = written_length(c.at, quote); i > 0; i--)
            advance(&c);
    }
    if (*at)
        skip_spaces(&c, quote);
    return c.place;
}
