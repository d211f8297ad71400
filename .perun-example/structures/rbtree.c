#include "rbtree.h"

static bool is_higher_child(const struct rbtree_node *node)
{
    return node->parent->child[1] == node;
}

/* Makes the node the parent of its parent. */
static void rotate_up(struct rbtree *tree, struct rbtree_node *node)
{
    struct rbtree_node *parent = node->parent;
    const bool side = is_higher_child(node);
    if (parent->parent)
        parent->parent->child[is_higher_child(parent)] = node;
    else
        tree->root = node;
    node->parent = parent->parent;
    parent->child[side] = node->child[!side];
    if (parent->child[side])
        parent->child[side]->parent = parent;
    node->child[!side] = parent;
    parent->parent = node;
}

/* Restores the rule that a red node has no red parent. */
static void rebalance(struct rbtree *tree, struct rbtree_node *node)
{
    while (node->parent && node->parent->is_red) {
        struct rbtree_node *parent = node->parent;
        struct rbtree_node *grandparent = parent->parent;
        struct rbtree_node *uncle = grandparent->child[!is_higher_child(parent)];
        grandparent->is_red = true;
        if (!uncle || !uncle->is_red) {
            if (is_higher_child(node) != is_higher_child(parent)) {
                rotate_up(tree, node);
                parent = node;
            }
            rotate_up(tree, parent);
            parent->is_red = false;
            break;
        }
        parent->is_red = uncle->is_red = false;
        node = grandparent;
    }
    tree->root->is_red = false;
}

bool rbtree_insert(struct rbtree *tree, struct rbtree_node *node)
{
    PERF_SIZE(tree->count);
    struct rbtree_node *parent = NULL;
    struct rbtree_node **link = &tree->root;
    while (*link) {
        parent = *link;
        if (parent->key == node->key)
            return false;
        link = &parent->child[node->key > parent->key];
    }
    *node = (struct rbtree_node){.parent = parent, .key = node->key, .is_red = true};
    *link = node;
    tree->count++;
    rebalance(tree, node);
    return true;
}

const struct rbtree_node *rbtree_find(const struct rbtree *tree, uint32_t key)
{
    PERF_SIZE(tree->count);
    const struct rbtree_node *node = tree->root;
    while (node && node->key != key)
        node = node->child[key > node->key];
    return node;
}
