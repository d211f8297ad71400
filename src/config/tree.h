/*
 * A YAML document as a tree of nodes that know their place in the file. Aliases and `<<` merges are
 * resolved, keys are text and unique, and there are no cycles. An alias shares its anchor's node.
 */
#ifndef PERF_CONFIG_TREE_H
#define PERF_CONFIG_TREE_H

#include <stdbool.h>

#include "util/error.h"

enum node_kind { NODE_TEXT, NODE_LIST, NODE_MAP };

struct entry {
    const struct node *key; /* NULL in a list */
    const struct node *value;
};

struct node {
    enum node_kind kind;
    const char *path;
    size_t line;
    char *text;    /* as written; "" for a list or a map */
    size_t length; /* of the text, which may hold NUL only within a list under `input` */
    struct entry *entries;
    size_t count, capacity;
    bool is_plain;     /* text without quotes */
    bool is_literal;   /* a `|` block, whose lines are the file's next lines */
    bool lends_anchor; /* an alias outside it refers to it, or to something in it */

    struct node *parent, *older;
    size_t weight; /* about its bytes, were the aliases written out; 0 until it is complete */
};

struct tree {
    const struct node *root; /* NULL for a file with no content */
    struct node *newest;
};

/* `path` is for messages, and must outlive the tree. */
int tree_parse(struct tree *out, const char *bytes, size_t length, const char *path);
/* Also safe after a failure. */
void tree_free(struct tree *tree);

/* Whether it is nothing, `~` or `null`. */
bool node_is_null(const struct node *node);
/* The value of a map's key, or NULL. */
const struct node *node_find(const struct node *map, const char *key);
/* A list's items, or else the node itself as the only one. */
size_t node_item_count(const struct node *node);
const struct node *node_item(const struct node *node, size_t index);

/* Fails with "PATH:LINE: " and the message. */
#define node_error(node, ...) (error_record(__VA_ARGS__), node_locate_error(node))
static inline int node_locate_error(const struct node *node)
{
    return error_prefix("%s:%zu", node->path, node->line);
}
/* Fails with "'KEY' must be EXPECTED, not" what the node is. */
int node_mismatch(const struct node *node, const char *key, const char *expected);

#endif
