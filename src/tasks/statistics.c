#include "tasks/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "tasks/path.h"
#include "util/alloc.h"
#include "util/order.h"

struct tally {
    const struct task_graph *graph;
    struct task_statistics *statistics;
    uint32_t *rows; /* for each site of a procedure, its place in `procedures` */
    double *grains; /* for each activation */
};

static uint32_t row_of(const struct tally *tally, size_t activation)
{
    return tally->rows[tally->graph->activations[activation].procedure];
}

static struct task_figures *figures_of(const struct tally *tally, size_t activation)
{
    return &tally->statistics->procedures[row_of(tally, activation)].own;
}

/* A procedure is its site: two OpenMP tasks of one function are two procedures. */
static void list_procedures(struct tally *tally)
{
    const struct task_graph *graph = tally->graph;
    struct task_statistics *statistics = tally->statistics;
    size_t capacity = 0;
    memset(tally->rows, 0xff, graph->site_count * sizeof(*tally->rows));
    for (size_t i = 0; i < graph->activation_count; i++) {
        const uint32_t site = graph->activations[i].procedure;
        if (tally->rows[site] != TASK_NONE)
            continue;
        tally->rows[site] = (uint32_t)statistics->procedure_count;
        *ARRAY_PUSH(statistics->procedures, statistics->procedure_count, capacity) =
            (struct procedure_figures){task_graph_name(graph, graph->sites[site].function),
                                       .site = &graph->sites[site]};
    }
}

static void add_access(struct memory_traffic *traffic, enum vertex_kind kind,
                       const struct task_access *access)
{
    const double bytes = (double)access->count * access->element_size;
    traffic->read += kind == VERTEX_READ ? bytes : 0;
    traffic->written += kind == VERTEX_WRITE ? bytes : 0;
    traffic->allocated += kind == VERTEX_ALLOCATE ? bytes : 0;
}

static void add_vertices(struct tally *tally)
{
    const struct task_graph *graph = tally->graph;
    struct task_path path;
    uint32_t depth = 0;
    task_path_find(&path, graph);
    tally->grains = xcalloc(graph->activation_count, sizeof(*tally->grains));
    for (size_t i = 0; i < graph->vertex_count; i++) {
        const struct task_vertex *at = &graph->vertices[i];
        if (at->kind == VERTEX_SEGMENT) {
            struct task_figures *own = figures_of(tally, at->activation);
            own->work += at->value;
            own->span += path.is_critical[i] ? at->value : 0;
            tally->grains[at->activation] += (double)at->value;
        } else if (at->kind == VERTEX_FORK) {
            struct task_figures *child = figures_of(tally, at->value);
            child->tasks++;
            depth++;
            child->depth = depth > child->depth ? depth : child->depth;
        } else if (at->kind == VERTEX_END) {
            depth -= at->activation != 0;
        } else if (vertex_is_access(at)) {
            add_access(&figures_of(tally, at->activation)->traffic, at->kind,
                       &graph->accesses[at->value]);
        }
    }
    task_path_free(&path);
}

/* Reorders them. */
static struct grain_sizes describe_grains(double *grains, size_t count)
{
    struct grain_sizes sizes = {NAN, NAN, NAN, NAN};
    if (!count)
        return sizes;
    double sum = 0;
    sizes.min = sizes.max = grains[0];
    for (size_t i = 0; i < count; i++) {
        sizes.min = grains[i] < sizes.min ? grains[i] : sizes.min;
        sizes.max = grains[i] > sizes.max ? grains[i] : sizes.max;
        sum += grains[i];
    }
    sizes.mean = sum / (double)count;
    sizes.median = order_quantile(grains, count, 0.5);
    return sizes;
}

static void add_grains(const struct tally *tally)
{
    struct task_statistics *statistics = tally->statistics;
    const size_t tasks = tally->graph->activation_count - 1;
    double *grouped = xcalloc(tasks + 1, sizeof(*grouped));
    size_t *next = xcalloc(statistics->procedure_count, sizeof(*next));
    for (size_t i = 1; i < statistics->procedure_count; i++)
        next[i] = next[i - 1] + statistics->procedures[i - 1].own.tasks;
    for (size_t i = 1; i <= tasks; i++)
        grouped[next[row_of(tally, i)]++] = tally->grains[i];
    for (size_t i = 0; i < statistics->procedure_count; i++) {
        struct task_figures *own = &statistics->procedures[i].own;
        own->grain = describe_grains(grouped + next[i] - own->tasks, own->tasks);
    }
    statistics->total.grain = describe_grains(grouped, tasks);
    free(next);
    free(grouped);
}

void task_figures_add(struct task_figures *total, const struct task_figures *own)
{
    total->work += own->work;
    total->span += own->span;
    total->tasks += own->tasks;
    total->depth = own->depth > total->depth ? own->depth : total->depth;
    total->traffic.read += own->traffic.read;
    total->traffic.written += own->traffic.written;
    total->traffic.allocated += own->traffic.allocated;
}

static int compare_procedures(const void *left_item, const void *right_item)
{
    const struct procedure_figures *left = left_item, *right = right_item;
    if (left->own.span != right->own.span)
        return left->own.span > right->own.span ? -1 : 1;
    if (left->own.work != right->own.work)
        return left->own.work > right->own.work ? -1 : 1;
    return (left->site > right->site) - (left->site < right->site);
}

void task_statistics_find(struct task_statistics *out, const struct task_graph *graph)
{
    struct tally tally = {graph, out, .rows = xcalloc(graph->site_count, sizeof(*tally.rows))};
    *out = (struct task_statistics){0};
    list_procedures(&tally);
    add_vertices(&tally);
    add_grains(&tally);
    for (size_t i = 0; i < out->procedure_count; i++)
        task_figures_add(&out->total, &out->procedures[i].own);
    qsort(out->procedures, out->procedure_count, sizeof(*out->procedures), compare_procedures);
    free(tally.grains);
    free(tally.rows);
}

void task_statistics_free(struct task_statistics *statistics)
{
    free(statistics->procedures);
    *statistics = (struct task_statistics){0};
}
