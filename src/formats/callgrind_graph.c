#include "formats/callgrind_graph.h"

#include <math.h>
#include <stdlib.h>

/* A path below this share of the whole joins the heaviest path of the same pair. */
static const double FINEST_SHARE = 1e-6;
/* Some writers round, so a smaller gap between a function's cost and its callers' is no root. */
static const double ROOT_TOLERANCE = 0.01;
/* So that calls without cost still have a proportion. */
static const double WEIGHT_LEAST = 1e-9;

/* Longer cycles are left as they are, which keeps the work linear. */
enum { CYCLE_LENGTH_MAX = 100 };

struct edge {
    uint32_t caller, callee;
    double calls, cost;
    bool closes_cycle;
};

/* One path to a function. */
struct place {
    uint32_t parent, node;
    double share, calls;
};

enum visit { VISIT_NONE, VISIT_OPEN, VISIT_DONE };

struct vertex {
    double self;
    double spent, received; /* inclusive cost: by its own account, and by its callers' */
    double weight;          /* of the edges into it that close no cycle */
    double cycle_calls;
    size_t first_edge, next_edge, end_edge;
    enum visit visit;
    struct place *places;
    size_t place_count, place_capacity;
};

struct unfolding {
    const struct names *names;
    struct vertex *vertices;
    size_t count;
    struct edge *edges;
    size_t edge_count;
    uint32_t *order; /* callees before their callers */
    size_t ordered;
    double whole;
};

uint32_t callgrind_graph_function(struct callgrind_graph *graph, const char *name)
{
    return (uint32_t)names_intern(&graph->table.functions, name);
}

void callgrind_graph_add_self(struct callgrind_graph *graph, uint32_t function, double cost)
{
    const uint32_t node = call_tree_child(&graph->table, CALL_NONE, function);
    graph->table.nodes[node].self += cost;
}

void callgrind_graph_add_calls(struct callgrind_graph *graph, uint32_t caller, uint32_t callee,
                               double calls, double cost)
{
    struct call_tree *table = &graph->table;
    const uint32_t node = call_tree_child(table, call_tree_child(table, CALL_NONE, caller), callee);
    table->nodes[node].calls += calls;
    table->nodes[node].self += cost;
}

static int heavier_first(double left, double right, uint32_t left_tie, uint32_t right_tie)
{
    if (left != right)
        return left > right ? -1 : 1;
    return (left_tie > right_tie) - (left_tie < right_tie);
}

static int compare_edges(const void *left, const void *right)
{
    const struct edge *a = left;
    const struct edge *b = right;
    if (a->caller != b->caller)
        return a->caller < b->caller ? -1 : 1;
    return heavier_first(a->cost, b->cost, a->callee, b->callee);
}

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    return heavier_first(a->share, b->share, a->parent, b->parent);
}

static void list_edges(struct unfolding *work, const struct call_tree *table)
{
    for (size_t i = 0; i < table->count; i++) {
        const struct call_node *node = &table->nodes[i];
        struct vertex *vertex = &work->vertices[node->function];
        if (node->parent == CALL_NONE) {
            vertex->self = node->self;
            vertex->spent += node->self;
            work->whole += fabs(node->self);
            continue;
        }
        const struct edge edge = {table->nodes[node->parent].function, node->function, node->calls,
                                  fmax(node->self, WEIGHT_LEAST), false};
        work->edges[work->edge_count++] = edge;
        work->vertices[edge.caller].spent += edge.cost;
        vertex->received += edge.cost;
    }
    qsort(work->edges, work->edge_count, sizeof(*work->edges), compare_edges);
    for (size_t i = 0; i < work->edge_count; i++) {
        struct vertex *caller = &work->vertices[work->edges[i].caller];
        if (!caller->end_edge)
            caller->first_edge = caller->next_edge = i;
        caller->end_edge = i + 1;
    }
}

/*
 * The cost of a recursive call is counted once more on each call that led round to it. Left there,
 * it would draw the callees' cost away from their true callers.
 */
static void discount_cycle(struct unfolding *work, const uint32_t *stack, size_t depth,
                           const struct edge *closing)
{
    size_t start = depth - 1;
    double repeated = closing->cost;
    while (stack[start] != closing->callee) {
        if (depth - start > CYCLE_LENGTH_MAX)
            return;
        repeated = fmin(repeated, work->edges[work->vertices[stack[--start]].next_edge - 1].cost);
    }
    for (size_t i = start; i + 1 < depth; i++) {
        struct edge *edge = &work->edges[work->vertices[stack[i]].next_edge - 1];
        edge->cost = fmax(edge->cost - repeated, WEIGHT_LEAST);
    }
}

/* Depth first and along the heaviest edges first, so that cycles are cut at the light ones. */
static void walk_from(struct unfolding *work, uint32_t *stack, uint32_t root)
{
    size_t depth = 0;
    stack[depth++] = root;
    while (depth) {
        struct vertex *vertex = &work->vertices[stack[depth - 1]];
        vertex->visit = VISIT_OPEN;
        if (vertex->next_edge == vertex->end_edge) {
            vertex->visit = VISIT_DONE;
            work->order[work->ordered++] = stack[--depth];
            continue;
        }
        struct edge *edge = &work->edges[vertex->next_edge++];
        struct vertex *callee = &work->vertices[edge->callee];
        edge->closes_cycle = callee->visit == VISIT_OPEN;
        if (edge->closes_cycle) {
            callee->cycle_calls += edge->calls;
            discount_cycle(work, stack, depth, edge);
        }
        if (callee->visit == VISIT_NONE)
            stack[depth++] = edge->callee;
    }
}

/* A walk starts where the most cost has no caller. */
static void cut_cycles(struct unfolding *work)
{
    struct edge *entries = xcalloc(work->count, sizeof(*entries));
    uint32_t *stack = xcalloc(work->count, sizeof(*stack));
    for (uint32_t i = 0; i < work->count; i++)
        entries[i] = (struct edge){.callee = i,
                                   .cost = work->vertices[i].spent - work->vertices[i].received};
    qsort(entries, work->count, sizeof(*entries), compare_edges);
    for (size_t i = 0; i < work->count; i++)
        if (work->vertices[entries[i].callee].visit == VISIT_NONE)
            walk_from(work, stack, entries[i].callee);
    for (size_t i = 0; i < work->edge_count; i++)
        if (!work->edges[i].closes_cycle)
            work->vertices[work->edges[i].callee].weight += work->edges[i].cost;
    free(stack);
    free(entries);
}

static double root_weight(const struct vertex *vertex)
{
    const double uncalled = vertex->spent - vertex->received;
    if (vertex->weight == 0)
        return 1;
    return uncalled >= 1 && uncalled > vertex->spent * ROOT_TOLERANCE ? uncalled : 0;
}

static void add_place(struct vertex *vertex, uint32_t parent, double weight, double calls)
{
    *ARRAY_PUSH(vertex->places, vertex->place_count, vertex->place_capacity) = (struct place){
        .parent = parent, .share = weight / (vertex->weight + root_weight(vertex)), .calls = calls};
}

/* The heaviest path takes what rounding leaves, so that the sums stay whole and exact. */
static void add_nodes(struct call_tree *tree, struct vertex *vertex, const char *name)
{
    if (root_weight(vertex) > 0)
        add_place(vertex, CALL_NONE, root_weight(vertex), 0);
    qsort(vertex->places, vertex->place_count, sizeof(*vertex->places), compare_places);
    const uint32_t function = (uint32_t)names_intern(&tree->functions, name);
    double left = vertex->self;
    for (size_t i = vertex->place_count; i-- > 0;) {
        struct place *place = &vertex->places[i];
        place->node = call_tree_child(tree, place->parent, function);
        struct call_node *node = &tree->nodes[place->node];
        node->self = i ? trunc(vertex->self * place->share * (1 + WEIGHT_LEAST)) : left;
        node->calls = place->calls + (i ? 0 : vertex->cycle_calls);
        left -= node->self;
    }
}

/* Gives the callee a path below each of the caller's that is heavy enough. Returns the extra. */
static size_t follow_edge(struct unfolding *work, const struct edge *edge, double least_cost)
{
    const struct vertex *caller = &work->vertices[edge->caller];
    struct vertex *callee = &work->vertices[edge->callee];
    double cost = edge->cost;
    double calls = edge->calls;
    size_t i = 1;
    for (; i < caller->place_count && edge->cost * caller->places[i].share >= least_cost; i++) {
        const struct place *place = &caller->places[i];
        const double its_calls =
            fmin(fmax(round(edge->calls * place->share), 1), fmax(calls - 1, 0));
        add_place(callee, place->node, edge->cost * place->share, its_calls);
        cost -= edge->cost * place->share;
        calls -= its_calls;
    }
    add_place(callee, caller->places[0].node, cost, calls);
    return i - 1;
}

static bool try_unfolding(struct call_tree *tree, struct unfolding *work, double least_cost)
{
    size_t extra = 0;
    for (size_t i = 0; i < work->count; i++)
        work->vertices[i].place_count = 0;
    for (size_t i = work->count; i-- > 0;) {
        struct vertex *vertex = &work->vertices[work->order[i]];
        add_nodes(tree, vertex, work->names->list.items[work->order[i]]);
        for (size_t at = vertex->first_edge; at < vertex->end_edge; at++) {
            if (!work->edges[at].closes_cycle)
                extra += follow_edge(work, &work->edges[at], least_cost);
            if (extra > CALLGRIND_EXTRA_NODES_MAX)
                return false;
        }
    }
    return true;
}

void callgrind_graph_unfold(struct call_tree *out, const struct callgrind_graph *graph)
{
    const struct call_tree *table = &graph->table;
    const size_t count = table->functions.list.count;
    if (!table->count)
        return;
    struct unfolding work = {
        .names = &table->functions,
        .vertices = xcalloc(count, sizeof(*work.vertices)),
        .count = count,
        .edges = xcalloc(table->count, sizeof(*work.edges)),
        .order = xcalloc(count, sizeof(*work.order)),
    };
    list_edges(&work, table);
    cut_cycles(&work);
    double least_cost = fmax(work.whole * FINEST_SHARE, 1);
    while (!try_unfolding(out, &work, least_cost)) {
        call_tree_free(out);
        least_cost *= 10;
    }
    for (size_t i = 0; i < count; i++)
        free(work.vertices[i].places);
    free(work.vertices);
    free(work.edges);
    free(work.order);
}
