#include "task_samples.h"

#include "profile/encoding.h"
#include "tasks/path.h"

static void expect_path(const char *steps, uint64_t work, uint64_t span)
{
    struct task_graph *graph = sample_graph(steps);
    struct task_path path;
    task_path_find(&path, graph);
    assert_int_equal(path.work, work);
    assert_int_equal(path.span, span);
    task_path_free(&path);
    task_graph_release(graph);
}

TEST(work_and_span_are_exact)
{
    expect_path("", 0, 0);
    expect_path("1 (10) (20) 5 w 2", 38, 23);
    expect_path("(10) w (20) w", 30, 30);
    expect_path("(10) 50 w", 60, 50);
    expect_path("1 (10)", 11, 11);
}

TEST(a_wait_is_for_children_and_a_group_for_all_below)
{
    expect_path("(1 (100)) w 10", 111, 101);
    expect_path("{(1 (100))} 10", 111, 111);
    expect_path("(100) {(1)} 10", 111, 100);
    expect_path("((100)) {((1))} 10", 111, 100);
    expect_path("(100) (w 5) 1", 106, 100);
}

TEST(the_critical_segments_add_up_to_the_span)
{
    struct random random = {1};
    for (size_t round = 0; round < 300; round++) {
        struct task_graph *graph = sample_random_graph(&random, round);
        struct task_path path;
        uint64_t sum = 0;
        task_path_find(&path, graph);
        for (size_t i = 0; i < graph->vertex_count; i++)
            if (path.is_critical[i] && graph->vertices[i].kind == VERTEX_SEGMENT)
                sum += graph->vertices[i].value;
        assert_int_equal(sum, path.span);
        assert_true(path.is_critical[0]);
        task_path_free(&path);
        task_graph_release(graph);
    }
}

static void expect_round_trip(struct task_graph *graph)
{
    struct profile profile = {.header = {.job = xstrdup("j"), .collector = xstrdup("parallel")}};
    struct profile read;
    struct buffer blob = {0};
    profile.graph = graph;
    assert_ok(profile_encode(&blob, &profile, NULL));
    assert_ok(profile_decode(&read, blob.data, blob.length, NULL));
    assert_int_equal(read.graph->vertex_count, graph->vertex_count);
    assert_memory_equal(read.graph->vertices, graph->vertices,
                        graph->vertex_count * sizeof(*graph->vertices));
    assert_memory_equal(read.graph->activations, graph->activations,
                        graph->activation_count * sizeof(*graph->activations));
    assert_memory_equal(read.graph->sites, graph->sites, graph->site_count * sizeof(*graph->sites));
    assert_memory_equal(read.graph->accesses, graph->accesses,
                        graph->access_count * sizeof(*graph->accesses));
    profile_free(&read);
    profile_free(&profile);
    buffer_free(&blob);
}

TEST(graphs_are_stored_whole)
{
    struct random random = {2};
    for (size_t round = 0; round < 200; round++)
        expect_round_trip(sample_random_graph(&random, round));

    struct task_builder builder;
    struct task_graph *graph = NULL;
    task_builder_start(&builder);
    task_builder_begin(&builder, task_builder_site(&builder, "main", "a.c", 1, "int main()"));
    task_builder_choice(&builder, 0, 3);
    task_builder_access(&builder, VERTEX_ALLOCATE, 0, (struct task_access){0, 100, 0, 8});
    task_builder_access(&builder, VERTEX_WRITE, 0, (struct task_access){1 << 30, 2, TASK_NONE, 4});
    task_builder_end(&builder, 0);
    assert_ok(task_builder_finish(&graph, &builder));
    expect_round_trip(graph);
}

TEST(unsound_steps_are_refused)
{
    static const struct {
        struct task_step step;
        const char *trouble;
    } cases[] = {
        {{.kind = VERTEX_FORK}, "stops before"},
        {{.kind = VERTEX_END}, "outside the program"},
        {{.kind = VERTEX_WAIT, .site = 1}, "site that it lacks"},
        {{.kind = VERTEX_FORK, .value = UINT64_C(1) << 32}, "site that it lacks"},
        {{.kind = VERTEX_GROUP_WAIT}, "did not start"},
        {{.kind = VERTEX_SEGMENT, .value = UINT64_MAX}, "100 days"},
        {{.kind = VERTEX_READ, .access = {.count = UINT64_MAX}}, "out of range"},
        {{.kind = VERTEX_KINDS}, "unknown kind"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct task_builder builder;
        struct task_graph *graph = NULL;
        task_builder_start(&builder);
        task_builder_begin(&builder, task_builder_site(&builder, "main", NULL, 0, NULL));
        task_builder_step(&builder, &cases[i].step);
        task_builder_end(&builder, 0);
        assert_error(task_builder_finish(&graph, &builder), cases[i].trouble);
        assert_null(graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(work_and_span_are_exact),
        cmocka_unit_test(a_wait_is_for_children_and_a_group_for_all_below),
        cmocka_unit_test(the_critical_segments_add_up_to_the_span),
        cmocka_unit_test(graphs_are_stored_whole),
        cmocka_unit_test(unsound_steps_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
