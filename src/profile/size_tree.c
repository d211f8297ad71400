#include "profile/size_tree.h"

#include <stdlib.h>

#include "util/text.h"

/* A static symbol gains its source file when a namesake appears, yet is still the same symbol. */
static uint32_t add_part(struct call_tree *flat, const char *name, const struct call_tree *other)
{
    const char *source = text_ends_with(name, "]") ? strstr(name, " [") : NULL;
    if (!source || names_has(&other->functions, name))
        return call_tree_child_named(flat, CALL_NONE, name);
    char *bare = xstrndup(name, (size_t)(source - name));
    const bool was_bare = names_has(&other->functions, bare);
    const uint32_t node = call_tree_child_named(flat, CALL_NONE, was_bare ? bare : name);
    free(bare);
    return node;
}

static bool section_counts(const char *section, const char *metric)
{
    return text_equal(metric, SIZE_METRIC_FILE) ? !text_ends_with(section, "bss")
                                                : !text_equal(section, SIZE_TREE_UNLOADED);
}

void size_tree_flatten(struct call_tree *out, const struct call_tree *tree,
                       const struct call_tree *other, const char *file, const char *metric)
{
    bool *counts = xcalloc(tree->count, sizeof(*counts));
    *out = (struct call_tree){0};
    for (uint32_t i = 0; i < tree->count; i++) {
        const uint32_t parent = tree->nodes[i].parent;
        const char *name = call_tree_name(tree, i);
        if (parent == CALL_NONE)
            counts[i] = text_equal(file, SIZE_ALL_FILES) || text_equal(file, name);
        else
            counts[i] = counts[parent] &&
                        (tree->nodes[parent].parent != CALL_NONE || section_counts(name, metric));
        /* A file has bytes of its own only if it is not ELF, and then nothing of it is loaded. */
        const bool is_whole_file = parent == CALL_NONE;
        if (!counts[i] || tree->nodes[i].self == 0 ||
            (is_whole_file && (text_equal(file, name) || !text_equal(metric, SIZE_METRIC_FILE))))
            continue;
        const uint32_t part = add_part(out, name, other);
        out->nodes[part].self += tree->nodes[i].self;
    }
    free(counts);
}

const char *size_tree_node_noun(const struct call_tree *tree)
{
    return text_equal(tree->metric, SIZE_TREE_METRIC) ? "part" : "function";
}
