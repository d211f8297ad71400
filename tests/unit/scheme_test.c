/* The scheme and the outline of a task graph. */
#include "task_samples.h"

#include "tasks/words.h"

enum { ROUNDS = 3, RANDOM_GRAPHS = 60 };

/* main forks `leaf` and waits, three times. The last leaf chooses "no", and then takes longer. */
static struct task_graph *looping_graph(void)
{
    struct task_builder builder;
    struct task_graph *graph = NULL;
    task_builder_start(&builder);
    const uint32_t root = task_builder_site(&builder, "main", "src/a.c", 1, NULL);
    const uint32_t call = task_builder_site(&builder, "main", "src/a.c", 2, "  PCall(leaf);");
    const uint32_t wait = task_builder_site(&builder, "main", "src/a.c", 3, NULL);
    const uint32_t leaf = task_builder_site(&builder, "leaf", "src/a.c", 7, NULL);
    const uint32_t test = task_builder_site(&builder, "leaf", "src/a.c", 8, NULL);
    task_builder_begin(&builder, root);
    for (int i = 1; i <= ROUNDS; i++) {
        task_builder_fork(&builder, call, leaf);
        task_builder_choice(&builder, test, i < ROUNDS);
        task_builder_segment(&builder, test, i < ROUNDS ? 10 : 500);
        task_builder_end(&builder, leaf);
        task_builder_wait(&builder, wait);
    }
    task_builder_end(&builder, root);
    assert_ok(task_builder_finish(&graph, &builder));
    return graph;
}

static void add_owned(struct buffer *out, char *text)
{
    buffer_printf(out, " [%s]", text);
    free(text);
}

TEST(a_loop_and_a_choice_fold_with_their_counts)
{
    struct task_graph *graph = looping_graph();
    struct task_path path;
    struct scheme scheme;
    struct buffer text = {0};
    task_path_find(&path, graph);
    scheme_fold(&scheme, graph, &path);
    for (uint32_t i = 0; i < scheme.node_count; i++) {
        const struct scheme_node *node = &scheme.nodes[i];
        buffer_add_text(&text, scheme_kind_name(node->kind));
        add_owned(&text, task_words_node(graph, &scheme, i));
        add_owned(&text, task_words_node_figures(graph, node));
        for (uint32_t j = node->first_edge; j < node->first_edge + node->edge_count; j++) {
            buffer_printf(&text, " %u", scheme.edges[j].to);
            add_owned(&text, task_words_edge(&scheme, &scheme.edges[j]));
        }
        buffer_add_char(&text, '\n');
    }
    assert_string_equal(buffer_text(&text), "start [main] [a.c:1 · ×1 · 0 ns] 1 []\n"
                                            "call [PCall(leaf);] [a.c:2 · ×3] 2 []\n"
                                            "sync [wait] [a.c:3 · ×3] 3 [×1] 1 [×2]\n"
                                            "end [end] [×1]\n"
                                            "start [leaf] [a.c:7 · ×3 · 520 ns] 5 []\n"
                                            "choice [choice] [a.c:8 · ×3] 7 [no ×1] 6 [yes ×2]\n"
                                            "action [] [×2 · 20 ns] 8 []\n"
                                            "action [] [×1 · 500 ns] 8 []\n"
                                            "end [end] [×3]\n");
    assert_int_equal(scheme.nodes[1].callee, 4);
    buffer_free(&text);
    scheme_free(&scheme);
    task_path_free(&path);
    task_graph_release(graph);
}

TEST(two_task_bodies_in_one_function_are_two_procedures)
{
    struct task_builder builder;
    struct task_graph *graph = NULL;
    struct task_path path;
    struct scheme scheme;
    task_builder_start(&builder);
    const uint32_t root = task_builder_site(&builder, "main", "a.c", 1, NULL);
    const uint32_t task = task_builder_site(&builder, "main", "a.c", 2, NULL);
    task_builder_begin(&builder, root);
    task_builder_fork(&builder, task, task);
    task_builder_end(&builder, task);
    task_builder_end(&builder, root);
    assert_ok(task_builder_finish(&graph, &builder));
    task_path_find(&path, graph);
    scheme_fold(&scheme, graph, &path);
    assert_int_equal(scheme.node_count, 5);
    assert_int_equal(scheme.nodes[1].callee, 3);
    scheme_free(&scheme);
    task_path_free(&path);
    task_graph_release(graph);
}

static void check_scheme(const struct task_graph *graph, const struct task_path *path)
{
    struct scheme scheme;
    scheme_fold(&scheme, graph, path);
    uint32_t *arrivals = xcalloc(scheme.node_count, sizeof(*arrivals));
    for (size_t i = 0; i < scheme.edge_count; i++) {
        const struct scheme_edge *edge = &scheme.edges[i];
        arrivals[edge->to] += edge->count;
        assert_int_equal(scheme.nodes[edge->from].start, scheme.nodes[edge->to].start);
    }
    uint64_t work = 0;
    uint64_t span = 0;
    size_t vertices = 0;
    for (size_t i = 0; i < scheme.node_count; i++) {
        const struct scheme_node *node = &scheme.nodes[i];
        if (node->kind == SCHEME_START)
            continue;
        assert_int_equal(arrivals[i], node->count);
        assert_int_equal(node->start, scheme.nodes[i - 1].start);
        work += node->work;
        span += node->critical;
        vertices += node->count;
    }
    assert_int_equal(work, path->work);
    assert_int_equal(span, path->span);
    assert_int_equal(vertices, graph->vertex_count);
    free(arrivals);
    scheme_free(&scheme);
}

/* Every vertex is either a step or in a folded part, and only once. */
static void check_outline(const struct task_graph *graph, const struct task_path *path,
                          size_t step_limit)
{
    struct outline outline;
    outline_make(&outline, graph, path, outline_range_of(graph, 0), step_limit);
    assert_int_equal(outline.parts->work, path->work);
    assert_int_equal(outline.parts->critical, path->span);
    assert_true(outline.step_count < step_limit + OUTLINE_STEPS_MAX);
    uint8_t *uses = xcalloc(graph->vertex_count, 1);
    size_t folded = 0;
    for (size_t i = 0; i < outline.step_count; i++)
        if (outline.steps[i].vertex != TASK_NONE)
            uses[outline.steps[i].vertex]++;
    for (size_t i = 0; i < outline.part_count; i++) {
        const struct outline_part *part = &outline.parts[i];
        for (uint32_t vertex = part->first; !part->step_count && vertex <= part->last; vertex++) {
            uses[vertex]++;
            folded++;
        }
    }
    for (size_t i = 0; i < graph->vertex_count; i++)
        assert_int_equal(uses[i], 1);
    assert_int_equal(outline.folded_vertices, folded);
    free(uses);
    outline_free(&outline);
}

TEST(folding_loses_nothing)
{
    struct random random = {7};
    for (size_t i = 0; i < RANDOM_GRAPHS; i++) {
        struct task_graph *graph = sample_random_graph(&random, 20 * i);
        struct task_path path;
        task_path_find(&path, graph);
        check_scheme(graph, &path);
        check_outline(graph, &path, 1 + random_below(&random, 1000));
        task_path_free(&path);
        task_graph_release(graph);
    }
}

static void check_stretches(const char *round, const char *tail, const char *expected)
{
    struct buffer text = {0};
    for (size_t i = 0; i < 30; i++)
        buffer_add_text(&text, round);
    buffer_add_text(&text, tail);
    struct task_graph *graph = sample_graph(buffer_text(&text));
    struct task_path path;
    struct outline outline;
    task_path_find(&path, graph);
    outline_make(&outline, graph, &path, outline_range_of(graph, 0), 1);
    buffer_resize(&text, 0);
    for (uint32_t i = 1; i < outline.part_count; i++) {
        add_owned(&text, task_words_part(&outline, i));
        add_owned(&text, task_words_part_figures(&outline.parts[i]));
    }
    assert_string_equal(buffer_text(&text), expected);
    outline_free(&outline);
    task_path_free(&path);
    task_graph_release(graph);
    buffer_free(&text);
}

TEST(long_activations_are_cut_at_waits_or_else_at_forks)
{
    check_stretches("(2)w", "",
                    " [10 × task] [20 ns · 10 inside] [10 × task] [20 ns · 10 inside]"
                    " [10 × task] [20 ns · 10 inside]");
    check_stretches("1(2)", "w",
                    " [10 × task] [31 ns · 10 left running] [10 × task] [30 ns · 10 left running]"
                    " [10 × task] [29 ns · 10 inside]");
    check_stretches("1 1 ", "", " [21 steps] [21 ns] [21 steps] [21 ns] [19 steps] [18 ns]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_and_a_choice_fold_with_their_counts),
        cmocka_unit_test(two_task_bodies_in_one_function_are_two_procedures),
        cmocka_unit_test(folding_loses_nothing),
        cmocka_unit_test(long_activations_are_cut_at_waits_or_else_at_forks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
