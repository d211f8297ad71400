#include "tasks/fault_list.h"

#include <stdlib.h>

#include "tasks/allocations.h"
#include "util/alloc.h"

void fault_list_start(struct fault_list *list, const struct task_graph *graph)
{
    struct names lines = {0};
    *list = (struct fault_list){graph, .lines = xcalloc(graph->site_count, sizeof(*list->lines))};
    for (size_t i = 0; i < graph->site_count; i++) {
        const struct task_site *site = &graph->sites[i];
        const uint32_t parts[NAMES_KEY_PARTS] = {site->file, site->line,
                                                 site->line ? 0 : site->function};
        list->lines[i] = (uint32_t)names_intern_key(&lines, parts);
    }
    names_free(&lines);
}

static uint32_t line_of(const struct fault_list *list, uint32_t vertex)
{
    return vertex == TASK_NONE ? TASK_NONE : list->lines[list->graph->vertices[vertex].site];
}

struct fault *fault_list_add(struct fault_list *list, enum fault_kind kind, uint32_t vertex,
                             uint32_t other)
{
    if (list->is_cut_short)
        return NULL;
    const uint32_t here = line_of(list, vertex), there = line_of(list, other);
    const bool swaps = kind == FAULT_RACE && here > there;
    const uint32_t parts[NAMES_KEY_PARTS] = {kind, swaps ? there : here, swaps ? here : there};
    const size_t number = names_intern_key(&list->keys, parts);
    const bool is_new = number == list->count;
    list->is_cut_short = number == FAULTS_MAX;
    if (list->is_cut_short)
        return NULL;
    if (is_new)
        *ARRAY_PUSH(list->items, list->count, list->capacity) =
            (struct fault){kind, vertex, other, .last_counted = TASK_NONE};
    struct fault *fault = &list->items[number];
    if (fault->last_counted != vertex) {
        fault->last_counted = vertex;
        fault->count++;
        fault->bytes += (double)task_access_bytes(task_access_at(list->graph, vertex));
    }
    return is_new ? fault : NULL;
}

void fault_list_free(struct fault_list *list)
{
    free(list->items);
    free(list->lines);
    names_free(&list->keys);
    *list = (struct fault_list){0};
}
