#include "profile/task_builder.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/text.h"

/* Sums up to here are exact in a double. */
#define AMOUNT_MAX (UINT64_C(1) << 53)

static bool require(struct task_builder *builder, bool holds, const char *trouble)
{
    if (!holds && !builder->trouble)
        builder->trouble = trouble;
    return !builder->trouble;
}

static bool require_site(struct task_builder *builder, uint64_t site)
{
    return require(builder, site < builder->graph->site_count, "names a site that it lacks");
}

void task_builder_start(struct task_builder *builder)
{
    *builder = (struct task_builder){xcalloc(1, sizeof(struct task_graph)), .current = TASK_NONE};
    builder->graph->references = 1;
}

static uint32_t intern(struct task_graph *graph, const char *name)
{
    struct buffer valid = {0}; /* or two sites could become one in JSON */
    text_add_valid(&valid, name ? name : "");
    const size_t number = names_intern(&graph->names, valid.data);
    buffer_free(&valid);
    return (uint32_t)number;
}

uint32_t task_builder_site(struct task_builder *builder, const char *function, const char *file,
                           uint32_t line, const char *text)
{
    struct task_graph *graph = builder->graph;
    if (!require(builder, graph->site_count < TASK_SITES_MAX,
                 "has more than the limit of 1,048,576 sites; record a part of the program"))
        return 0;
    struct task_site site = {.function = intern(graph, function), .line = line};
    site.file = intern(graph, file);
    char *key = xformat("%u %u %u", site.function, site.file, line);
    const size_t number = names_intern(&builder->site_keys, key);
    free(key);
    if (number == graph->site_count) {
        site.text = intern(graph, text);
        *ARRAY_PUSH(graph->sites, graph->site_count, builder->site_capacity) = site;
    }
    return (uint32_t)number;
}

/* NULL once there is trouble. */
static struct task_vertex *add_vertex(struct task_builder *builder, enum vertex_kind kind,
                                      uint32_t site, uint64_t value)
{
    struct task_graph *graph = builder->graph;
    if (!require(builder, builder->current != TASK_NONE, "has a vertex outside the program") ||
        !require(builder, graph->vertex_count < TASK_VERTICES_MAX,
                 "has more than the limit of 50 million vertices; use a smaller input") ||
        !require_site(builder, site))
        return NULL;
    if (graph->vertex_count == builder->vertex_capacity)
        graph->vertices = array_reserve(graph->vertices, &builder->vertex_capacity,
                                        graph->vertex_count + 1, sizeof(*graph->vertices));
    struct task_vertex *vertex = &graph->vertices[graph->vertex_count++];
    *vertex = (struct task_vertex){value, builder->current, site & 0xffffffU, kind & 0xffU};
    return vertex;
}

static void open_activation(struct task_builder *builder, uint32_t procedure, uint32_t fork)
{
    struct task_graph *graph = builder->graph;
    builder->current = (uint32_t)graph->activation_count;
    *ARRAY_PUSH(graph->activations, graph->activation_count, builder->activation_capacity) =
        (struct activation){procedure, fork, TASK_NONE, TASK_NONE, TASK_NONE};
}

static void push(struct activation_stack *stack, uint32_t activation)
{
    *ARRAY_PUSH(stack->items, stack->count, stack->capacity) = activation;
}

/* What was started later has a higher number, and lies nearer the top. */
static uint32_t pop_from(struct activation_stack *stack, uint64_t first)
{
    return stack->count && stack->items[stack->count - 1] >= first ? stack->items[--stack->count]
                                                                   : TASK_NONE;
}

static void join(struct task_graph *graph, struct task_vertex *wait, struct activation_stack *stack,
                 uint64_t first)
{
    for (uint32_t joined; (joined = pop_from(stack, first)) != TASK_NONE;) {
        graph->activations[joined].join = (uint32_t)(wait - graph->vertices);
        graph->activations[joined].next_joined = (uint32_t)wait->value;
        wait->value = joined;
    }
}

void task_builder_begin(struct task_builder *builder, uint32_t procedure)
{
    if (require(builder, !builder->graph->activation_count, "begins twice") &&
        require_site(builder, procedure))
        open_activation(builder, procedure, TASK_NONE);
}

void task_builder_segment(struct task_builder *builder, uint32_t site, uint64_t time_ns)
{
    if (require(builder, time_ns <= AMOUNT_MAX - builder->work, "takes over 100 days") &&
        add_vertex(builder, VERTEX_SEGMENT, site, time_ns))
        builder->work += time_ns;
}

void task_builder_fork(struct task_builder *builder, uint32_t site, uint32_t procedure)
{
    const struct task_graph *graph = builder->graph;
    if (!require_site(builder, procedure) ||
        !add_vertex(builder, VERTEX_FORK, site, graph->activation_count))
        return;
    open_activation(builder, procedure, (uint32_t)graph->vertex_count - 1);
}

void task_builder_wait(struct task_builder *builder, uint32_t site)
{
    struct task_vertex *wait = add_vertex(builder, VERTEX_WAIT, site, TASK_NONE);
    if (wait)
        join(builder->graph, wait, &builder->children, (uint64_t)builder->current + 1);
}

void task_builder_group_wait(struct task_builder *builder, uint32_t site, uint64_t first)
{
    struct task_vertex *wait = add_vertex(builder, VERTEX_GROUP_WAIT, site, TASK_NONE);
    if (!wait || !require(builder, first > builder->current, "waits for what it did not start"))
        return;
    join(builder->graph, wait, &builder->children, first);
    join(builder->graph, wait, &builder->orphans, first);
}

void task_builder_choice(struct task_builder *builder, uint32_t site, uint64_t branch)
{
    if (require(builder, branch <= AMOUNT_MAX, "has a choice out of range"))
        add_vertex(builder, VERTEX_CHOICE, site, branch);
}

void task_builder_access(struct task_builder *builder, enum vertex_kind kind, uint32_t site,
                         struct task_access access)
{
    struct task_graph *graph = builder->graph;
    const bool fits = access.offset <= AMOUNT_MAX &&
                      access.count <= AMOUNT_MAX / (access.element_size ? access.element_size : 1);
    if (require(builder, kind >= VERTEX_ALLOCATE && kind < VERTEX_KINDS,
                "has a vertex of an unknown kind") &&
        require(builder, fits, "has a memory operation out of range") &&
        add_vertex(builder, kind, site, graph->access_count))
        *ARRAY_PUSH(graph->accesses, graph->access_count, builder->access_capacity) = access;
}

void task_builder_end(struct task_builder *builder, uint32_t site)
{
    struct task_graph *graph = builder->graph;
    const uint32_t ended = builder->current;
    struct task_vertex *end = add_vertex(builder, VERTEX_END, site, TASK_NONE);
    if (!end)
        return;
    for (uint32_t child; (child = pop_from(&builder->children, (uint64_t)ended + 1)) != TASK_NONE;)
        push(&builder->orphans, child);
    if (ended)
        push(&builder->children, ended);
    else
        join(graph, end, &builder->orphans, 0);
    graph->activations[ended].end = (uint32_t)graph->vertex_count - 1;
    builder->current = task_graph_parent(graph, ended);
}

int task_builder_finish(struct task_graph **out, struct task_builder *builder)
{
    const bool is_sound =
        require(builder, builder->graph->vertex_count && builder->current == TASK_NONE,
                "stops before the program's end");
    const int result = is_sound ? 0 : error_set("the task graph %s", builder->trouble);
    *out = is_sound ? task_graph_share(builder->graph) : NULL;
    task_builder_abandon(builder);
    return result;
}

void task_builder_abandon(struct task_builder *builder)
{
    task_graph_release(builder->graph);
    names_free(&builder->site_keys);
    free(builder->children.items);
    free(builder->orphans.items);
    *builder = (struct task_builder){0};
}

static uint32_t lowest_joined(const struct task_graph *graph, uint32_t vertex)
{
    uint32_t lowest = TASK_NONE;
    for (uint32_t joined = task_graph_joined(graph, vertex); joined != TASK_NONE;
         joined = graph->activations[joined].next_joined)
        lowest = joined < lowest ? joined : lowest;
    return lowest;
}

struct task_step task_graph_step(const struct task_graph *graph, uint32_t vertex)
{
    const struct task_vertex *at = &graph->vertices[vertex];
    struct task_step step = {.kind = at->kind, .site = at->site};
    if (at->kind == VERTEX_SEGMENT || at->kind == VERTEX_CHOICE)
        step.value = at->value;
    else if (at->kind == VERTEX_FORK)
        step.value = graph->activations[at->value].procedure;
    else if (at->kind == VERTEX_GROUP_WAIT)
        step.value = lowest_joined(graph, vertex);
    else if (vertex_is_access(at))
        step.access = graph->accesses[at->value];
    return step;
}

void task_builder_step(struct task_builder *builder, const struct task_step *step)
{
    switch (step->kind) {
    case VERTEX_SEGMENT:
        task_builder_segment(builder, step->site, step->value);
        break;
    case VERTEX_FORK:
        if (require_site(builder, step->value))
            task_builder_fork(builder, step->site, (uint32_t)step->value);
        break;
    case VERTEX_WAIT:
        task_builder_wait(builder, step->site);
        break;
    case VERTEX_GROUP_WAIT:
        task_builder_group_wait(builder, step->site, step->value);
        break;
    case VERTEX_CHOICE:
        task_builder_choice(builder, step->site, step->value);
        break;
    case VERTEX_END:
        task_builder_end(builder, step->site);
        break;
    default:
        task_builder_access(builder, step->kind, step->site, step->access);
    }
}
