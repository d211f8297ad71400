/* The counts are set by hand, as graphs of that size would take gigabytes. */
#include "profile/task_builder.h"
#include "unit.h"

TEST(too_many_sites_are_refused)
{
    struct task_builder builder;
    struct task_graph *graph = NULL;
    task_builder_start(&builder);
    builder.graph->site_count = TASK_SITES_MAX;
    task_builder_site(&builder, "main", "main.c", 1, NULL);
    builder.graph->site_count = 0;
    assert_error(task_builder_finish(&graph, &builder), "limit of 1,048,576 sites; record");
}

TEST(too_many_vertices_are_refused)
{
    struct task_builder builder;
    struct task_graph *graph = NULL;
    task_builder_start(&builder);
    const uint32_t site = task_builder_site(&builder, "main", "main.c", 1, NULL);
    task_builder_begin(&builder, site);
    builder.graph->vertex_count = TASK_VERTICES_MAX;
    task_builder_segment(&builder, site, 1);
    builder.graph->vertex_count = 0;
    assert_error(task_builder_finish(&graph, &builder), "limit of 50 million vertices; use");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(too_many_sites_are_refused),
        cmocka_unit_test(too_many_vertices_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
