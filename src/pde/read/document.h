/* A YAML document as a tree that remembers where each part was written. Aliases and merge keys are
 * resolved, and every scalar is text, whatever it looks like. */
#ifndef PINN_PDE_READ_DOCUMENT_H
#define PINN_PDE_READ_DOCUMENT_H

#include "pde/problem.h"

typedef struct reader reader;

typedef enum node_kind { NODE_NULL, NODE_TEXT, NODE_LIST, NODE_MAP } node_kind;

typedef struct node {
    node_kind kind;
    const source_file *file;
    source_place place;
    const char *text; /* "" unless it is text */
    bool is_flow;     /* a list or map in brackets */
    int count;
    struct node **items;
    const struct node *key; /* of an item of a map */
    size_t size;            /* with aliases expanded */
    int height;
} node;

/* Reads the file from its byte `start`, which is on the first line. NULL after an error. */
node *document_read(reader *r, const source_file *file, size_t start);

/* Applies "KEY=VALUE" to the top-level map, whose possible keys are given. */
void document_override(reader *r, node *root, const char *const *keys, const char *assignment);

/* The place in the map of the item with this key, or -1. */
int node_position(const node *map, const char *key);

/* The item with this key; NULL if it is absent or empty, or if `map` is NULL or no map. */
const node *node_get(const node *map, const char *key);

/* A list's items, or anything else as a list of one. NULL has none. */
int node_length(const node *list);
const node *node_at(const node *list, int i);

/* Where a byte of the node's text was written. */
source_place node_place_within(const node *scalar, size_t offset);

#endif
