#include "unit.h"

#include <stdlib.h>

#include "profile/encoding.h"
#include "util/random.h"

static uint32_t add_call(struct call_tree *tree, uint32_t parent, const char *name, double self)
{
    const uint32_t node = call_tree_child_named(tree, parent, name);
    tree->nodes[node].calls++;
    tree->nodes[node].self += self;
    return node;
}

static void make_random_tree(struct call_tree *tree, struct random *random)
{
    static const char *const names[] = {"main", "parse", "operator<", "é"};
    call_tree_set_cost(tree, "wall", "ns");
    for (size_t i = random_below(random, 200); i < 200; i++) {
        const size_t parent = random_below(random, tree->count + 1);
        add_call(tree, parent == tree->count ? CALL_NONE : (uint32_t)parent,
                 names[random_below(random, COUNT_OF(names))], (double)random_below(random, 1000));
    }
}

/* The definition: each node's own cost counts once for every function on its path. */
static double total_by_paths(const struct call_tree *tree, uint32_t function)
{
    double total = 0;
    for (uint32_t i = 0; i < tree->count; i++) {
        uint32_t at = i;
        while (at != CALL_NONE && tree->nodes[at].function != function)
            at = tree->nodes[at].parent;
        total += at == CALL_NONE ? 0 : tree->nodes[i].self;
    }
    return total;
}

TEST(a_recursive_total_counts_each_moment_once)
{
    struct random random = {1};
    for (size_t round = 0; round < 100; round++) {
        struct call_tree tree = {0};
        make_random_tree(&tree, &random);
        struct function_figures *figures = call_tree_functions(&tree);
        for (uint32_t i = 0; i < tree.functions.list.count; i++)
            assert_close(figures[i].total, total_by_paths(&tree, i), 0);
        free(figures);
        call_tree_free(&tree);
    }
}

TEST(a_deep_tree_needs_no_stack)
{
    enum { DEPTH = 300000 };
    struct call_tree tree = {0};
    for (uint32_t node = CALL_NONE; tree.count < DEPTH;)
        node = add_call(&tree, node, "f", 1);
    struct function_figures *figures = call_tree_functions(&tree);
    assert_close(figures[0].total, DEPTH, 0);
    assert_close(figures[0].calls, DEPTH, 0);
    free(figures);
    call_tree_free(&tree);
}

TEST(a_tree_survives_encoding_and_is_inherited)
{
    struct random random = {2};
    for (size_t round = 0; round < 100; round++) {
        struct profile profile = {
            .header = {.job = xstrdup("job"), .collector = xstrdup("complexity")}};
        struct profile decoded;
        struct buffer blob = {0};
        const struct profile *parent = round % 2 ? &profile : NULL;
        make_random_tree(&profile.tree, &random);
        for (size_t i = 0; i < round; i++) {
            uint32_t node = (uint32_t)random_below(&random, profile.tree.count);
            while (!call_log_may_add(&profile.calls, &profile.tree, node))
                node = profile.tree.nodes[node].parent;
            *ARRAY_PUSH(profile.calls.items, profile.calls.count, profile.calls.capacity) =
                (struct call_record){node, (int64_t)random_next(&random), (int64_t)i};
        }
        assert_ok(profile_encode(&blob, &profile, parent));
        assert_ok(profile_decode(&decoded, blob.data, blob.length, parent));
        assert_true(call_tree_equal(&decoded.tree, &profile.tree));
        assert_true(call_log_equal(&decoded.calls, &profile.calls));
        profile_free(&decoded);
        if (parent) {
            assert_error(profile_decode(&decoded, blob.data, blob.length, NULL),
                         "lacks the call tree");
            profile_free(&decoded);
        }
        buffer_free(&blob);
        profile_free(&profile);
    }
}

TEST(a_blob_with_a_call_that_has_no_caller_is_refused)
{
    struct profile profile = {.header = {.job = xstrdup("job"), .collector = xstrdup("import")}};
    struct profile decoded;
    struct buffer blob = {0};
    const uint32_t root = call_tree_child_named(&profile.tree, CALL_NONE, "main");
    call_tree_set_cost(&profile.tree, "wall", "ns");
    ARRAY_PUSH(profile.calls.items, profile.calls.count, profile.calls.capacity)->node =
        call_tree_child_named(&profile.tree, root, "f");
    assert_ok(profile_encode(&blob, &profile, NULL));
    assert_error(profile_decode(&decoded, blob.data, blob.length, NULL), "call tree is malformed");
    profile_free(&decoded);
    buffer_free(&blob);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_recursive_total_counts_each_moment_once),
        cmocka_unit_test(a_deep_tree_needs_no_stack),
        cmocka_unit_test(a_tree_survives_encoding_and_is_inherited),
        cmocka_unit_test(a_blob_with_a_call_that_has_no_caller_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
