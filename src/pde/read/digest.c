#include "pde/read/digest.h"

#include <string.h>

#include "pde/read/names.h"

/* The finaliser of SplitMix64. */
static uint64_t mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
    bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
    return bits ^ (bits >> 31);
}

uint64_t digest_node(const node *part, bool is_ordered) {
    if (!part || part->kind == NODE_NULL)
        return 0;
    if (part->kind == NODE_TEXT)
        return name_hash(part->text, strlen(part->text));
    uint64_t digest = 0;
    for (int i = 0; i < part->count; i++) {
        uint64_t item = digest_node(part->items[i], false);
        if (part->kind == NODE_MAP && (item != 0 || is_ordered))
            item = mix(item + mix(digest_node(part->items[i]->key, false)));
        digest = part->kind == NODE_LIST || is_ordered ? mix(digest + item + 1) : digest + item;
    }
    return digest;
}
