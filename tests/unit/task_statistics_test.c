#include "task_samples.h"

#include <math.h>

#include "formats/own_json_graph.h"
#include "tasks/path.h"
#include "tasks/samples.h"
#include "tasks/statistics.h"

TEST(figures_are_exact_in_total_and_by_procedure)
{
    struct task_graph *graph = sample_graph("5(10(70)20w)(30)1w4");
    struct task_statistics statistics;
    task_statistics_find(&statistics, graph);
    const struct task_figures *total = &statistics.total;
    assert_int_equal(total->work, 140);
    assert_int_equal(total->span, 89);
    assert_int_equal(total->tasks, 3);
    assert_int_equal(total->depth, 2);
    assert_close(total->grain.min, 30, 0);
    assert_close(total->grain.median, 30, 0);
    assert_close(total->grain.mean, 130.0 / 3, 1e-12);
    assert_close(total->grain.max, 70, 0);
    assert_int_equal(statistics.procedure_count, 2);
    assert_string_equal(statistics.procedures[0].name, "task");
    assert_int_equal(statistics.procedures[0].own.work, 130);
    assert_int_equal(statistics.procedures[0].own.span, 80);
    assert_int_equal(statistics.procedures[1].own.span, 9);
    assert_true(isnan(statistics.procedures[1].own.grain.median));
    task_statistics_free(&statistics);
    task_graph_release(graph);
}

TEST(procedures_add_up_to_the_work_and_the_span)
{
    struct random random = {4};
    for (size_t round = 0; round < 300; round++) {
        struct task_graph *graph = sample_random_graph(&random, round);
        struct task_statistics statistics;
        struct task_path path;
        task_statistics_find(&statistics, graph);
        task_path_find(&path, graph);
        assert_int_equal(statistics.total.work, path.work);
        assert_int_equal(statistics.total.span, path.span);
        assert_int_equal(statistics.total.tasks, graph->activation_count - 1);
        assert_true(task_parallelism(&statistics.total) >= 1);
        task_path_free(&path);
        task_statistics_free(&statistics);
        task_graph_release(graph);
    }
}

TEST(a_procedure_named_as_the_job_keeps_series_of_its_own)
{
    struct task_graph *graph = sample_graph("10(30)(20)w");
    struct profile profile = {0};
    task_samples_add(&profile, "task", &(double){64}, graph);
    const struct series *series = profile_series(&profile, "task", "parallelism", "x");
    assert_int_equal(series->count, 1);
    assert_close(series->values[0], 1.5, 0);
    assert_close(series->sizes[0], 64, 0);
    assert_true(series->traits.higher_is_better && !series->traits.is_detail);
    assert_close(profile_series(&profile, "task", "work", "ns")->values[0], 60, 0);
    series = profile_series(&profile, "task", "own-work", "ns");
    assert_close(series->values[0], 50, 0);
    assert_true(series->traits.is_detail);
    profile_free(&profile);
    task_graph_release(graph);
}

TEST(json_gives_back_the_same_graph)
{
    struct random random = {9};
    for (size_t round = 0; round < 200; round++) {
        struct task_graph *graph = sample_random_graph(&random, round), *copy = NULL;
        struct json_file file = {.name = "graph.json"};
        own_json_write_graph(&(struct json){.out = &file.text}, NULL, graph);
        file.root = cJSON_Parse(buffer_text(&file.text));
        assert_ok(own_json_read_graph(&copy, &file, file.root));
        assert_int_equal(copy->vertex_count, graph->vertex_count);
        assert_int_equal(copy->site_count, graph->site_count);
        assert_memory_equal(copy->vertices, graph->vertices,
                            graph->vertex_count * sizeof(*graph->vertices));
        assert_memory_equal(copy->activations, graph->activations,
                            graph->activation_count * sizeof(*graph->activations));
        json_file_free(&file);
        task_graph_release(copy);
        task_graph_release(graph);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(figures_are_exact_in_total_and_by_procedure),
        cmocka_unit_test(procedures_add_up_to_the_work_and_the_span),
        cmocka_unit_test(a_procedure_named_as_the_job_keeps_series_of_its_own),
        cmocka_unit_test(json_gives_back_the_same_graph),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
