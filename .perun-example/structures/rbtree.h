/* A red-black tree, which starts as {0}. Each call states its size with PERF_SIZE. */
#ifndef RBTREE_H
#define RBTREE_H

#include "support.h"

struct rbtree_node {
    struct rbtree_node *parent;
    struct rbtree_node *child[2]; /* with lower and with higher keys */
    uint32_t key;
    bool is_red;
};

struct rbtree {
    struct rbtree_node *root;
    size_t count;
};

/* The node stays the caller's, who has set its key. False if that key is there already. */
bool rbtree_insert(struct rbtree *tree, struct rbtree_node *node);
const struct rbtree_node *rbtree_find(const struct rbtree *tree, uint32_t key);

#endif
