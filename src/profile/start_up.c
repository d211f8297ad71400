#include "profile/start_up.h"

#include <stdlib.h>

#include "util/text.h"

bool start_up_has(const char *function)
{
    static const char *const names[] = {"_start", "(below main)", "start_thread", "clone",
                                        "clone3", "__clone",      "__clone3",     NULL};
    return text_is_one_of(function, names) || text_after(function, "__libc_start_") ||
           text_after(function, "_dl_start");
}

/* A stripped program's main has only an address for a name. */
static bool begins_own_code(const char *caller, const char *name)
{
    return text_equal(name, "main") || text_equal(caller, "start_thread") ||
           (text_equal(caller, "(below main)") && strstr(name, "+0x"));
}

void start_up_set_apart(struct call_tree *tree)
{
    struct call_tree apart = {0};
    uint32_t *places = xcalloc(tree->count, sizeof(*places));
    bool *is_outer = xcalloc(tree->count, sizeof(*is_outer));
    for (size_t i = tree->count; i-- > 0;) {
        is_outer[i] |= start_up_has(call_tree_name(tree, (uint32_t)i));
        if (is_outer[i] && tree->nodes[i].parent != CALL_NONE)
            is_outer[tree->nodes[i].parent] |=
                tree->nodes[tree->nodes[i].parent].parent == CALL_NONE &&
                !text_equal(call_tree_name(tree, tree->nodes[i].parent), "main");
    }
    for (uint32_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        const char *name = call_tree_name(tree, i);
        const bool is_root =
            node->parent == CALL_NONE || is_outer[i] ||
            (is_outer[node->parent] && begins_own_code(call_tree_name(tree, node->parent), name));
        places[i] = call_tree_child_named(&apart, is_root ? CALL_NONE : places[node->parent],
                                          is_outer[i] ? START_UP_NAME : name);
        apart.nodes[places[i]].self += node->self;
        apart.nodes[places[i]].calls += is_outer[i] ? 0 : node->calls;
    }
    call_tree_free(tree);
    *tree = apart;
    free(is_outer);
    free(places);
}
