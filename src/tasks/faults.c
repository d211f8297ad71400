#include "tasks/faults.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tasks/races.h"
#include "util/buffer.h"
#include "util/number.h"
#include "util/text.h"

static const struct {
    const char *name, *words;
    const char *link; /* between its two places */
} kinds[] = {
    [FAULT_RACE] = {"race", "race", "may run together with"},
    [FAULT_READ_AFTER_FREE] = {"read-after-free", "read after free", "follows"},
    [FAULT_WRITE_AFTER_FREE] = {"write-after-free", "write after free", "follows"},
    [FAULT_DOUBLE_FREE] = {"double-free", "double free", "follows"},
    [FAULT_INVALID_FREE] = {"invalid-free", "invalid free", ""},
    [FAULT_OUT_OF_RANGE] = {"out-of-range", "out of range", "goes past"},
    [FAULT_LEAK] = {"leak", "leak", ""},
};

const char *fault_kind_name(enum fault_kind kind)
{
    return kinds[kind].name;
}

static void check_free(struct fault_list *faults, const struct allocation *block, uint32_t vertex)
{
    if (block && block->freed < vertex)
        fault_list_add(faults, FAULT_DOUBLE_FREE, vertex, block->freed);
    else if (!block || task_access_at(faults->graph, vertex)->offset)
        fault_list_add(faults, FAULT_INVALID_FREE, vertex, TASK_NONE);
}

static void check_use(struct fault_list *faults, const struct allocation *block, uint32_t vertex)
{
    const struct task_graph *graph = faults->graph;
    const struct task_access *access = task_access_at(graph, vertex);
    const bool reads = graph->vertices[vertex].kind == VERTEX_READ;
    if (access->block == TASK_NONE || !task_access_bytes(access))
        return;
    if (!block)
        fault_list_add(faults, FAULT_OUT_OF_RANGE, vertex, TASK_NONE);
    else if (block->freed < vertex)
        fault_list_add(faults, reads ? FAULT_READ_AFTER_FREE : FAULT_WRITE_AFTER_FREE, vertex,
                       block->freed);
    else if (access->offset + task_access_bytes(access) >
             task_access_bytes(task_access_at(graph, block->allocated)))
        fault_list_add(faults, FAULT_OUT_OF_RANGE, vertex, block->allocated);
}

static void check_lifetimes(struct fault_list *faults, const struct allocations *blocks)
{
    const struct task_graph *graph = faults->graph;
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        const struct task_vertex *at = &graph->vertices[vertex];
        if (!vertex_is_access(at))
            continue;
        const struct allocation *block =
            allocations_find(blocks, task_access_at(graph, vertex)->block);
        if (at->kind == VERTEX_FREE)
            check_free(faults, block, vertex);
        else if (at->kind != VERTEX_ALLOCATE)
            check_use(faults, block, vertex);
        else if (block && block->freed == TASK_NONE)
            fault_list_add(faults, FAULT_LEAK, vertex, TASK_NONE);
    }
}

static int compare_faults(const void *left_item, const void *right_item)
{
    const struct fault *left = left_item, *right = right_item;
    if (left->kind != right->kind)
        return left->kind < right->kind ? -1 : 1;
    if (left->vertex != right->vertex)
        return left->vertex < right->vertex ? -1 : 1;
    return (left->other > right->other) - (left->other < right->other);
}

void task_faults_find(struct fault_list *out, const struct task_graph *graph)
{
    struct allocations blocks;
    fault_list_start(out, graph);
    if (!graph->access_count)
        return;
    allocations_list(&blocks, graph);
    check_lifetimes(out, &blocks);
    races_find(out, &blocks);
    allocations_free(&blocks);
    if (out->count)
        qsort(out->items, out->count, sizeof(*out->items), compare_faults);
}

static void add_operation(struct buffer *text, const struct task_graph *graph, uint32_t vertex)
{
    const struct task_vertex *at = &graph->vertices[vertex];
    const struct task_site *site = &graph->sites[at->site];
    const char *function = task_graph_name(graph, site->function);
    buffer_printf(text, "the %s",
                  at->kind == VERTEX_ALLOCATE ? "allocation" : vertex_kind_name(at->kind));
    if (site->line)
        buffer_printf(text, " at %s:%" PRIu32, task_graph_name(graph, site->file), site->line);
    if (*function)
        buffer_printf(text, " in %s", function);
}

char *fault_describe(const struct fault *fault, const struct task_graph *graph)
{
    struct buffer text = {0};
    buffer_printf(&text, "%s: ", kinds[fault->kind].words);
    add_operation(&text, graph, fault->vertex);
    if (fault->other != TASK_NONE) {
        buffer_printf(&text, " %s ", kinds[fault->kind].link);
        add_operation(&text, graph, fault->other);
    }
    if (fault->kind == FAULT_INVALID_FREE)
        buffer_add_text(&text, " is not of the start of a shared block");
    if (fault->kind == FAULT_LEAK)
        buffer_printf(&text, " is never freed (%s in %zu block%s)",
                      number_human(fault->bytes, "B").text, fault->count,
                      text_plural(fault->count));
    else if (fault->count > 1)
        buffer_printf(&text, " (%zu times)", fault->count);
    if (fault->kind == FAULT_RACE && task_access_at(graph, fault->vertex)->block == TASK_NONE)
        buffer_add_text(&text, ", unless the address, which is in no shared block, was reused");
    return buffer_detach(&text);
}
