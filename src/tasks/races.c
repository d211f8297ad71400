#include "tasks/races.h"

#include <stdlib.h>

#include "util/alloc.h"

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

void races_find(struct fault_list *faults, const struct allocations *blocks)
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
