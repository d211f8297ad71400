#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

#include "picture/call_picture.h"
#include "picture/slices.h"
#include "util/random.h"

extern const struct view treemap_view, flame_view;

enum { BYTES_MAX = 2000 * 1000 };

static uint32_t add_call(struct call_tree *tree, uint32_t parent, const char *name, double self)
{
    if (!tree->unit)
        call_tree_set_cost(tree, "wall", "ns");
    const uint32_t node = call_tree_child_named(tree, parent, name);
    tree->nodes[node].calls++;
    tree->nodes[node].self += self;
    return node;
}

static void grow_randomly(struct call_tree *tree, size_t paths, uint64_t seed, const char *prefix)
{
    struct random random = {seed};
    while (tree->count < paths) {
        const uint32_t parent = (uint32_t)random_below(&random, tree->count + 1) - 1;
        char *name = xformat("%s%u", prefix, (unsigned)random_below(&random, 5000));
        add_call(tree, parent, name, (double)random_below(&random, 4) * 1000);
        free(name);
    }
}

static char *draw(const struct view *view, const struct profile *profiles, size_t count,
                  struct view_settings settings)
{
    const struct view_source source = {"1a2b3c4", "1a2b3c4d", .profiles = profiles,
                                       .profile_count = count};
    struct options options;
    struct buffer out = {0};
    options_init(&options, view->about.options);
    assert_ok(view->draw(&out, &(struct view_input){&source, 1, &settings}, options.values));
    options_free(&options);
    return buffer_detach(&out);
}

static void assert_small(const struct profile *profiles, size_t count, int64_t side)
{
    const struct view *const views[] = {&treemap_view, &flame_view};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        char *picture = draw(views[i], profiles, count, (struct view_settings){side, side});
        assert_in_range(strlen(picture), 1, BYTES_MAX);
        assert_contains(picture, "are left out");
        free(picture);
    }
}

/* The callees' slices lie side by side within the length, and plain ones go by cost. */
static void check_slices(const struct call_scene *scene, uint32_t call)
{
    struct slices slices = {0};
    slices_cut(&slices, scene, call, (struct slicing){500, 2, 24, 6, UINT32_MAX});
    double end = 0;
    double scale = 0;
    for (size_t i = 0; i < slices.count; i++) {
        const struct slice *slice = &slices.items[i];
        const double total = scene->calls[slice->call].total;
        assert_close(slice->from, end, 1e-9);
        end += slice->length;
        if (slice->is_enlarged || slice->length < 200)
            continue;
        if (scale > 0)
            assert_close(slice->length, scale * total, 0.01);
        scale = slice->length / total;
    }
    assert_true(end <= slices.own_from + 1e-6 && slices.own_from <= 500 + 1e-6);
    free(slices.items);
}

TEST(scenes_keep_the_figures_of_random_trees)
{
    for (uint64_t seed = 1; seed <= 200; seed++) {
        struct call_tree tree = {0};
        struct call_scene scene;
        grow_randomly(&tree, seed, seed, "f");
        call_scene_init(&scene, &tree, NULL, (enum call_order)(seed % 3), seed % 2 ? 2000 : 100000);
        assert_int_equal(scene.count - scene.has_many_roots + scene.left_out, tree.count);
        assert_int_equal(scene.calls[0].end, scene.count);
        for (uint32_t at = 0; at < scene.count; at++) {
            const struct scene_call *call = &scene.calls[at];
            double sum = call->self;
            for (uint32_t i = at + 1; i < call->end; i = scene.calls[i].end) {
                assert_in_range(scene.calls[i].end, i + 1, call->end);
                sum += scene.calls[i].total;
            }
            assert_true(call->is_pruned ? sum <= call->total : sum == call->total);
            check_slices(&scene, at);
        }
        call_scene_free(&scene);
        call_tree_free(&tree);
    }
}

TEST(a_wide_call_is_cut_vertically_and_a_tall_one_horizontally)
{
    struct profile profile = {0};
    const uint32_t main_call = add_call(&profile.tree, CALL_NONE, "main", 600);
    add_call(&profile.tree, add_call(&profile.tree, main_call, "tall", 200), "inner", 200);
    char *picture = draw(&treemap_view, &profile, 1, (struct view_settings){0});
    /* Inside the margins of 726 x 558, "tall" has 40% of the width; "inner" half of its height. */
    assert_contains(picture, "width=\"726\" height=\"558\"");
    assert_contains(picture, "width=\"288\" height=\"539\"");
    assert_contains(picture, "width=\"282\" height=\"260\"");
    assert_contains(picture, "\"cell heat8\">\n<title>tall: 400 ns (40.0%), self 200 ns, 1 call");
    free(picture);
    profile_free(&profile);
}

TEST(a_million_paths_stay_small)
{
    struct profile profile = {0};
    grow_randomly(&profile.tree, 1000000, 1, "function_");
    assert_small(&profile, 1, 20000);
    profile_free(&profile);
}

TEST(many_profiles_with_long_escaped_names_stay_small)
{
    struct profile profiles[13] = {0};
    char prefix[700] = "";
    memset(prefix, '"', sizeof(prefix) - 1);
    for (size_t i = 0; i < COUNT_OF(profiles); i++)
        grow_randomly(&profiles[i].tree, 1000, i + 1, prefix);
    assert_small(profiles, 1, 20000);
    assert_small(profiles, COUNT_OF(profiles), 0);
    char *picture = draw(&flame_view, profiles, COUNT_OF(profiles), (struct view_settings){0});
    assert_contains(picture, "only the first 12 are drawn");
    free(picture);
    for (size_t i = 0; i < COUNT_OF(profiles); i++)
        profile_free(&profiles[i]);
}

TEST(a_deep_tree_stays_small)
{
    struct profile profile = {0};
    uint32_t node = CALL_NONE;
    for (int i = 0; i < 100000; i++)
        node = add_call(&profile.tree, node, "recurse", 1000.0 / 3);
    assert_small(&profile, 1, 0);
    assert_small(&profile, 1, 20000);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenes_keep_the_figures_of_random_trees),
        cmocka_unit_test(a_wide_call_is_cut_vertically_and_a_tall_one_horizontally),
        cmocka_unit_test(a_million_paths_stay_small),
        cmocka_unit_test(many_profiles_with_long_escaped_names_stay_small),
        cmocka_unit_test(a_deep_tree_stays_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
