/* Task graphs for tests: written out in a few letters, or drawn at random. */
#ifndef PERF_TESTS_TASK_SAMPLES_H
#define PERF_TESTS_TASK_SAMPLES_H

#include "unit.h"

#include <stdlib.h>

#include "profile/task_builder.h"
#include "util/buffer.h"
#include "util/random.h"

enum { SAMPLE_DEPTH_MAX = 64 };

/*
 * A number is a segment's time, `(` a fork and `)` its end, `w` a wait, and `{` and `}` enclose a
 * group. The root is `main` and every other activation `task`; a vertex's line is its column.
 */
static inline struct task_graph *sample_graph(const char *steps)
{
    struct task_builder builder;
    struct task_graph *graph = NULL;
    size_t groups[SAMPLE_DEPTH_MAX] = {0};
    size_t depth = 0;
    task_builder_start(&builder);
    const uint32_t root = task_builder_site(&builder, "main", "sample.c", 0, NULL);
    const uint32_t task = task_builder_site(&builder, "task", "sample.c", 0, NULL);
    task_builder_begin(&builder, root);
    for (const char *at = steps; *at; at++) {
        const uint32_t site = task_builder_site(&builder, builder.current ? "task" : "main",
                                                "sample.c", (uint32_t)(at - steps) + 1, NULL);
        char *end = NULL;
        if (*at >= '0' && *at <= '9') {
            task_builder_segment(&builder, site, strtoull(at, &end, 10));
            at = end - 1;
        } else if (*at == '(') {
            task_builder_fork(&builder, site, task);
        } else if (*at == ')') {
            task_builder_end(&builder, site);
        } else if (*at == 'w') {
            task_builder_wait(&builder, site);
        } else if (*at == '{' && depth < SAMPLE_DEPTH_MAX) {
            groups[depth++] = builder.graph->activation_count;
        } else if (*at == '}' && depth) {
            task_builder_group_wait(&builder, site, groups[--depth]);
        }
    }
    task_builder_end(&builder, root);
    assert_ok(task_builder_finish(&graph, &builder));
    return graph;
}

/* With groups, and with children that outlive their parents. */
static inline struct task_graph *sample_random_graph(struct random *random, size_t length)
{
    char closers[SAMPLE_DEPTH_MAX];
    size_t depth = 0;
    struct buffer steps = {0};
    for (size_t i = 0; i < length; i++) {
        const size_t choice = random_below(random, 10);
        if (choice < 3 && depth < SAMPLE_DEPTH_MAX) {
            buffer_add_char(&steps, choice ? '(' : '{');
            closers[depth++] = choice ? ')' : '}';
        } else if (choice < 6 && depth) {
            buffer_add_char(&steps, closers[--depth]);
        } else if (choice == 6) {
            buffer_add_char(&steps, 'w');
        } else {
            buffer_printf(&steps, "%zu ", random_below(random, 1000));
        }
    }
    while (depth)
        buffer_add_char(&steps, closers[--depth]);
    struct task_graph *graph = sample_graph(buffer_text(&steps));
    buffer_free(&steps);
    return graph;
}

#endif
