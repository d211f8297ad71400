/* What the tests of formats that hold call trees share. */
#ifndef PERF_TESTS_TREES_H
#define PERF_TESTS_TREES_H

#include "formats/default_header.h"
#include "formats/format.h"
#include "util/random.h"

/* Adds a profile, also on an error. Messages call the text "f". */
static inline int read_text_as(struct profile_list *out, const char *format, const char *text)
{
    const struct format_options options = {0};
    struct input input;
    input_open_text(&input, "f", text);
    const int result =
        format_require(format)->read(format_add_profile(out, &input, &options), &input);
    input_close(&input);
    return result;
}

static inline const char *random_function(struct random *random)
{
    static const char *const names[] = {"main", "f(int, char)", "a#1", "\u00B5 \"q\" \\",
                                        "step 2x"};
    return names[random_below(random, COUNT_OF(names))];
}

/* Every node gets a cost, large or small. */
static inline void grow_random_tree(struct call_tree *tree, struct random *random)
{
    for (size_t left = 1 + random_below(random, 40); left; left--) {
        const size_t parent = random_below(random, tree->count + 1);
        const uint32_t node = call_tree_child_named(
            tree, parent < tree->count ? (uint32_t)parent : CALL_NONE, random_function(random));
        const double scale = (double)(UINT64_C(1) << random_below(random, 60));
        tree->nodes[node].self += (1 + random_unit(random)) * scale / 1e6;
        tree->nodes[node].calls += !tree->lacks_calls;
    }
}

#endif
