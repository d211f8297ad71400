/*
 * Makes a task graph from the steps of a run on one processor. Its first error sticks and later
 * steps do nothing, so a reader of untrusted steps checks once, at the end.
 *
 *     struct task_builder builder;
 *     task_builder_start(&builder);
 *     const uint32_t site = task_builder_site(&builder, "main", "main.c", 3, NULL);
 *     task_builder_begin(&builder, site);
 *     task_builder_segment(&builder, site, 100);
 *     task_builder_fork(&builder, site, site);    // what follows is the child's, up to its end
 *     ...
 *     task_builder_end(&builder, site);           // the root's
 *     result = task_builder_finish(&profile->graph, &builder);
 */
#ifndef PERF_PROFILE_TASK_BUILDER_H
#define PERF_PROFILE_TASK_BUILDER_H

#include "profile/task_graph.h"

struct activation_stack {
    uint32_t *items;
    size_t count, capacity;
};

struct task_builder {
    struct task_graph *graph; /* may be read while it grows */
    uint32_t current;         /* the open activation, or TASK_NONE */
    const char *trouble;      /* the first error, or NULL */

    /* private */
    size_t site_capacity, vertex_capacity, activation_capacity, access_capacity;
    struct names site_keys;
    struct activation_stack children; /* not yet joined, of activations that are open */
    struct activation_stack orphans;  /* not yet joined, of activations that have ended */
    uint64_t work;
};

/* A vertex, as the call that would add it again. */
struct task_step {
    enum vertex_kind kind;
    uint32_t site;
    uint64_t value; /* the time, procedure, first activation or branch; otherwise 0 */
    struct task_access access;
};

void task_builder_start(struct task_builder *builder);
/* Equal places get equal numbers. NULL stands for an unknown text. */
uint32_t task_builder_site(struct task_builder *builder, const char *function, const char *file,
                           uint32_t line, const char *text);
/* Opens the root. */
void task_builder_begin(struct task_builder *builder, uint32_t procedure);
void task_builder_segment(struct task_builder *builder, uint32_t site, uint64_t time_ns);
void task_builder_fork(struct task_builder *builder, uint32_t site, uint32_t procedure);
void task_builder_wait(struct task_builder *builder, uint32_t site);
/* `first` is the graph's activation_count when the group began, in the same activation. */
void task_builder_group_wait(struct task_builder *builder, uint32_t site, uint64_t first);
void task_builder_choice(struct task_builder *builder, uint32_t site, uint64_t branch);
void task_builder_access(struct task_builder *builder, enum vertex_kind kind, uint32_t site,
                         struct task_access access);
/* It waits for nothing: children that are left go to the next group wait around them. */
void task_builder_end(struct task_builder *builder, uint32_t site);
/* Frees the builder in any case. On an error `*out` is NULL. */
int task_builder_finish(struct task_graph **out, struct task_builder *builder);
/* Frees the builder and its graph, and sets no error. */
void task_builder_abandon(struct task_builder *builder);

struct task_step task_graph_step(const struct task_graph *graph, uint32_t vertex);
void task_builder_step(struct task_builder *builder, const struct task_step *step);

#endif
