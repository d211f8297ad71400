#include "collectors/parallel/spike_filter.h"

#include <stdlib.h>

#include "util/alloc.h"

/* A spike takes twice the usual time, plus the time of a few cache misses. */
enum { OUTLIER_FACTOR = 2, OUTLIER_MARGIN_NS = 500 };

static struct earlier_run *find_run(struct spike_filter *filter, double size)
{
    for (size_t i = 0; i < filter->count; i++)
        if (filter->runs[i].size == size)
            return &filter->runs[i];
    return ARRAY_PUSH(filter->runs, filter->count, filter->capacity);
}

static struct earlier_run describe(const struct task_graph *graph, double size)
{
    struct earlier_run run = {size, .times = xcalloc(graph->vertex_count, sizeof(*run.times))};
    for (size_t i = 0; i < graph->vertex_count; i++) {
        const struct task_vertex *vertex = &graph->vertices[i];
        const uint64_t branch = vertex->kind == VERTEX_CHOICE ? vertex->value : 0;
        const uint64_t word = branch << 32 | (uint64_t)vertex->site << 8 | vertex->kind;
        run.shape = (run.shape ^ run.shape >> 29 ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        if (vertex->kind == VERTEX_SEGMENT)
            run.times[run.count++] = (float)vertex->value;
    }
    return run;
}

static void clip(struct task_graph *graph, const float *times)
{
    for (size_t i = 0; i < graph->vertex_count; i++) {
        struct task_vertex *vertex = &graph->vertices[i];
        if (vertex->kind != VERTEX_SEGMENT)
            continue;
        const uint64_t earlier = (uint64_t)*times++;
        if (vertex->value > OUTLIER_FACTOR * earlier + OUTLIER_MARGIN_NS)
            vertex->value = earlier;
    }
}

bool spike_filter_apply(struct spike_filter *filter, struct task_graph *graph, double size)
{
    struct earlier_run *earlier = find_run(filter, size);
    const struct earlier_run run = describe(graph, size);
    const bool is_first = !earlier->times;
    const bool is_alike = !is_first && earlier->shape == run.shape && earlier->count == run.count;
    if (is_alike)
        clip(graph, earlier->times);
    free(earlier->times);
    *earlier = run;
    return is_first || is_alike;
}

void spike_filter_free(struct spike_filter *filter)
{
    for (size_t i = 0; i < filter->count; i++)
        free(filter->runs[i].times);
    free(filter->runs);
}
