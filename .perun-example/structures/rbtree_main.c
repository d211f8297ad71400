/* Grows red-black trees of up to SIZE keys, with a lookup after each insertion. */
#include <stdlib.h>

#include "rbtree.h"

/* How many black nodes there are from this one up to the root. */
static size_t black_depth(const struct rbtree_node *node)
{
    size_t depth = 0;
    for (; node; node = node->parent)
        depth += !node->is_red;
    return depth;
}

static void check_balance(const struct rbtree_node *nodes, size_t count)
{
    size_t leaf_depth = 0;
    for (const struct rbtree_node *node = nodes; node < nodes + count; node++) {
        require(!node->is_red || (node->parent && !node->parent->is_red),
                "a red node is misplaced");
        if (node->child[0] && node->child[1])
            continue;
        const size_t depth = black_depth(node);
        require(leaf_depth == 0 || depth == leaf_depth, "the tree is out of balance");
        leaf_depth = depth;
    }
}

static void exercise(size_t count, size_t first, uint64_t *random)
{
    struct rbtree_node *nodes = reallocate(NULL, count * sizeof(*nodes));
    for (size_t i = 0; i < count; i++)
        nodes[i] = (struct rbtree_node){.key = key_at(first + i)};
    struct rbtree tree = {0};
    for (size_t i = 0; i < count; i++) {
        require(rbtree_insert(&tree, &nodes[i]), "the tree refused a new key");
        const size_t sought = random_below(random, i + 1);
        require(rbtree_find(&tree, key_at(first + sought)) == &nodes[sought],
                "the tree lost a key");
    }
    require(!rbtree_insert(&tree, &nodes[0]), "the tree took a key twice");
    require(!rbtree_find(&tree, key_at(first + count)), "the tree invented a key");
    check_balance(nodes, count);
    free(nodes);
}

int main(int argc, char **argv)
{
    const size_t size = size_argument(argc, argv);
    uint64_t random = 1;
    for (size_t count = size; count > 0; count /= 4) {
        for (size_t first = 0; first < size; first += count)
            exercise(count, first, &random);
    }
    return 0;
}
