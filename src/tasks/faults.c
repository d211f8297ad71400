#include "tasks/faults.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tasks/allocations.h"
#include "util/alloc.h"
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

/* The reads of one site, or its writes and frees. */
struct lane {
    struct shadow shadow;
    bool writes;
    uint32_t newest; /* a vertex, or TASK_NONE */
};

struct search {
    const struct task_graph *graph;
    const struct allocations *blocks;
    struct fault_list *faults;
    struct precedence precedence;
    struct lane *lanes;
    size_t lane_count, lane_capacity;
    uint32_t *lane_numbers; /* two for each site; counted from 1 */
    uint32_t *older;        /* for each access: the vertex before it in its lane */
};

static void fault_list_start(struct fault_list *list, const struct task_graph *graph)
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

/* Counts a vertex, and returns its entry if that is new. Any vertex on the other line will do. */
static struct fault *fault_list_add(struct fault_list *list, enum fault_kind kind, uint32_t vertex,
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

static struct lane *lane_of(struct search *search, const struct task_vertex *at)
{
    const bool writes = at->kind != VERTEX_READ;
    uint32_t *number = &search->lane_numbers[2 * (size_t)at->site + writes];
    if (!*number) {
        *ARRAY_PUSH(search->lanes, search->lane_count, search->lane_capacity) =
            (struct lane){.writes = writes, .newest = TASK_NONE};
        *number = (uint32_t)search->lane_count;
    }
    return &search->lanes[*number - 1];
}

static void lay_out_lanes(struct search *search)
{
    for (uint32_t vertex = 0; vertex < search->graph->vertex_count; vertex++) {
        const struct byte_range range = allocations_range(search->blocks, vertex);
        if (range.from < range.to)
            shadow_announce(&lane_of(search, &search->graph->vertices[vertex])->shadow, range);
    }
    for (size_t i = 0; i < search->lane_count; i++)
        shadow_seal(&search->lanes[i].shadow);
}

/* A shadow knows that there is one, but not which. This runs once for each pair of lines. */
static uint32_t find_rival(struct search *search, const struct lane *lane, struct byte_range range)
{
    const struct task_vertex *vertices = search->graph->vertices;
    for (uint32_t rival = lane->newest; rival != TASK_NONE;
         rival = search->older[vertices[rival].value]) {
        const struct byte_range touched = allocations_range(search->blocks, rival);
        if (touched.from < range.to && range.from < touched.to &&
            precedence_is_parallel(&search->precedence, vertices[rival].activation))
            return rival;
    }
    return lane->newest;
}

static void visit_access(struct search *search, uint32_t vertex, struct byte_range range)
{
    const struct task_vertex *at = &search->graph->vertices[vertex];
    struct lane *own = lane_of(search, at);
    for (size_t i = 0; i < search->lane_count; i++) {
        const struct lane *lane = &search->lanes[i];
        if (!(own->writes || lane->writes) ||
            !shadow_is_parallel(&lane->shadow, range, &search->precedence))
            continue;
        struct fault *first = fault_list_add(search->faults, FAULT_RACE, vertex, lane->newest);
        if (first)
            first->other = find_rival(search, lane, range);
    }
    shadow_add(&own->shadow, range, &search->precedence);
    search->older[at->value] = own->newest;
    own->newest = vertex;
}

/*
 * Races: two accesses to the same bytes, of which one writes or frees, that no path of the graph
 * puts in order. It finds every such pair of source lines, and no other. An access takes
 * logarithmic time for each line of the program that touches shared memory.
 */
static void find_races(struct fault_list *faults, const struct allocations *blocks)
{
    const struct task_graph *graph = blocks->graph;
    struct search search = {graph, blocks, faults,
                            .lane_numbers = xcalloc(2 * graph->site_count, sizeof(uint32_t)),
                            .older = xcalloc(graph->access_count, sizeof(uint32_t))};
    lay_out_lanes(&search);
    precedence_start(&search.precedence, graph);
    for (uint32_t vertex = 0; vertex < graph->vertex_count && !faults->is_cut_short; vertex++) {
        const struct byte_range range = allocations_range(blocks, vertex);
        precedence_visit(&search.precedence, vertex);
        if (range.from < range.to)
            visit_access(&search, vertex, range);
    }
    precedence_free(&search.precedence);
    for (size_t i = 0; i < search.lane_count; i++)
        shadow_free(&search.lanes[i].shadow);
    free(search.lanes);
    free(search.lane_numbers);
    free(search.older);
}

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
    find_races(out, &blocks);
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
