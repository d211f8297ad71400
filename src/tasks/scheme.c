#include "tasks/scheme.h"

#include <stdlib.h>

#include "util/alloc.h"

struct folder {
    struct scheme *scheme;
    const struct task_graph *graph;
    struct names node_keys, edge_keys;
    size_t node_capacity, edge_capacity;
    uint32_t *start_of; /* for each activation */
};

static uint32_t count_node(struct folder *folder, const uint32_t key[NAMES_KEY_PARTS],
                           struct scheme_node node)
{
    struct scheme *scheme = folder->scheme;
    const uint32_t number = (uint32_t)names_intern_key(&folder->node_keys, key);
    if (number == scheme->node_count) {
        node.start = node.kind == SCHEME_START ? number : node.start;
        *ARRAY_PUSH(scheme->nodes, scheme->node_count, folder->node_capacity) = node;
    }
    scheme->nodes[number].count++;
    return number;
}

static void count_edge(struct folder *folder, struct scheme_edge edge)
{
    struct scheme *scheme = folder->scheme;
    const uint32_t number = (uint32_t)names_intern_key(
        &folder->edge_keys, (uint32_t[NAMES_KEY_PARTS]){edge.from, edge.to, edge.branch});
    if (number == scheme->edge_count)
        *ARRAY_PUSH(scheme->edges, scheme->edge_count, folder->edge_capacity) = edge;
    scheme->edges[number].count++;
}

static uint32_t count_start(struct folder *folder, uint32_t activation)
{
    const struct task_graph *graph = folder->graph;
    const uint32_t site = graph->activations[activation].procedure;
    /* By site, because OpenMP's tasks and regions bear the name of the function around them. */
    const uint32_t key[NAMES_KEY_PARTS] = {TASK_NONE, site};
    return folder->start_of[activation] = count_node(
               folder, key,
               (struct scheme_node){.kind = SCHEME_START, .site = site, .callee = TASK_NONE});
}

static enum scheme_kind kind_of(enum vertex_kind kind)
{
    switch (kind) {
    case VERTEX_FORK:
        return SCHEME_CALL;
    case VERTEX_WAIT:
    case VERTEX_GROUP_WAIT:
        return SCHEME_SYNC;
    case VERTEX_CHOICE:
        return SCHEME_CHOICE;
    case VERTEX_END:
        return SCHEME_END;
    default:
        return SCHEME_ACTION;
    }
}

/* `before` is the vertex before it in its activation, or NULL. */
static uint32_t fold_vertex(struct folder *folder, uint32_t vertex,
                            const struct task_vertex *before)
{
    const struct task_graph *graph = folder->graph;
    const struct task_vertex *at = &graph->vertices[vertex];
    const bool is_segment = at->kind == VERTEX_SEGMENT;
    const uint32_t start = folder->start_of[at->activation];
    const uint32_t from = before ? folder->scheme->node_of[before - graph->vertices] : start;
    if (is_segment && before && vertex_is_access(before) && before->site == at->site)
        return from;

    uint32_t branch = TASK_NONE;
    if (before && before->kind == VERTEX_CHOICE)
        branch =
            before->value < SCHEME_BRANCH_OTHER ? (uint32_t)before->value : SCHEME_BRANCH_OTHER;
    const uint32_t callee =
        at->kind == VERTEX_FORK ? count_start(folder, (uint32_t)at->value) : TASK_NONE;
    /* Segments that begin on one line differ by what they follow there. */
    const uint32_t follows = !before               ? VERTEX_KINDS
                             : branch == TASK_NONE ? before->kind
                                                   : VERTEX_KINDS + 1 + branch;
    const uint32_t node = count_node(
        folder,
        (uint32_t[NAMES_KEY_PARTS]){start, at->site, at->kind, is_segment ? follows : callee},
        (struct scheme_node){kind_of(at->kind), at->kind, at->site, start, callee});
    count_edge(folder, (struct scheme_edge){from, node, 0, branch});
    return node;
}

static void add_cost(struct scheme_node *node, const struct task_vertex *vertex, bool is_critical)
{
    const uint64_t time = vertex->kind == VERTEX_SEGMENT ? vertex->value : 0;
    node->work += time;
    node->critical += is_critical ? time : 0;
}

static int compare_edges(const void *left_item, const void *right_item)
{
    const struct scheme_edge *left = left_item;
    const struct scheme_edge *right = right_item;
    if (left->from != right->from)
        return left->from < right->from ? -1 : 1;
    if (left->branch != right->branch)
        return left->branch < right->branch ? -1 : 1;
    return (left->to < right->to) - (left->to > right->to);
}

/* A node's edges come in the order in which order_procedure should try them: "no" before "yes". */
static void index_edges(struct scheme *scheme)
{
    qsort(scheme->edges, scheme->edge_count, sizeof(*scheme->edges), compare_edges);
    for (size_t i = 0; i < scheme->node_count; i++)
        scheme->nodes[i].edge_count = 0;
    for (uint32_t i = (uint32_t)scheme->edge_count; i-- > 0;) {
        scheme->nodes[scheme->edges[i].from].first_edge = i;
        scheme->nodes[scheme->edges[i].from].edge_count++;
    }
}

struct visit {
    uint32_t caller, tried_edges, place;
    bool is_seen;
};

/* Reverse postorder: what is tried first stands last. Fills the places below `*end`. */
static void order_procedure(struct visit *visits, uint32_t *end, const struct scheme *scheme,
                            uint32_t start)
{
    visits[start] = (struct visit){.caller = TASK_NONE, .is_seen = true};
    for (uint32_t at = start; at != TASK_NONE;) {
        const struct scheme_node *node = &scheme->nodes[at];
        if (visits[at].tried_edges == node->edge_count) {
            visits[at].place = --*end;
            at = visits[at].caller;
            continue;
        }
        const uint32_t next = scheme->edges[node->first_edge + visits[at].tried_edges++].to;
        if (!visits[next].is_seen) {
            visits[next] = (struct visit){.caller = at, .is_seen = true};
            at = next;
        }
    }
}

static void order_nodes(struct scheme *scheme, size_t vertex_count)
{
    struct visit *visits = xcalloc(scheme->node_count, sizeof(*visits));
    uint32_t end = (uint32_t)scheme->node_count;
    for (uint32_t i = end; i-- > 0;)
        if (scheme->nodes[i].kind == SCHEME_START)
            order_procedure(visits, &end, scheme, i);

    struct scheme_node *nodes = xcalloc(scheme->node_count, sizeof(*nodes));
    for (size_t i = 0; i < scheme->node_count; i++) {
        struct scheme_node *node = &nodes[visits[i].place];
        *node = scheme->nodes[i];
        node->start = visits[node->start].place;
        node->callee = node->callee == TASK_NONE ? TASK_NONE : visits[node->callee].place;
    }
    free(scheme->nodes);
    scheme->nodes = nodes;
    for (size_t i = 0; i < scheme->edge_count; i++) {
        scheme->edges[i].from = visits[scheme->edges[i].from].place;
        scheme->edges[i].to = visits[scheme->edges[i].to].place;
    }
    for (size_t i = 0; i < vertex_count; i++)
        scheme->node_of[i] = visits[scheme->node_of[i]].place;
    free(visits);
}

void scheme_fold(struct scheme *out, const struct task_graph *graph, const struct task_path *path)
{
    *out = (struct scheme){.node_of = xcalloc(graph->vertex_count, sizeof(uint32_t))};
    struct folder folder = {out, graph,
                            .start_of = xcalloc(graph->activation_count, sizeof(uint32_t))};
    count_start(&folder, 0);
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        const struct task_vertex *at = &graph->vertices[vertex];
        const uint32_t before = task_graph_previous(graph, vertex);
        const bool is_first = !vertex || graph->vertices[before].activation != at->activation;
        const uint32_t node =
            fold_vertex(&folder, vertex, is_first ? NULL : &graph->vertices[before]);
        out->node_of[vertex] = node;
        add_cost(&out->nodes[node], at, path->is_critical[vertex]);
        add_cost(&out->nodes[out->nodes[node].start], at, path->is_critical[vertex]);
    }
    names_free(&folder.node_keys);
    names_free(&folder.edge_keys);
    free(folder.start_of);
    index_edges(out);
    order_nodes(out, graph->vertex_count);
    index_edges(out);
}

void scheme_free(struct scheme *scheme)
{
    free(scheme->nodes);
    free(scheme->edges);
    free(scheme->node_of);
    *scheme = (struct scheme){0};
}

const char *scheme_kind_name(enum scheme_kind kind)
{
    static const char *const names[] = {"start", "action", "choice", "call", "sync", "end"};
    return names[kind];
}
