/*
 * As much of a task graph as a reader can take in: a tree of parts, the rest of it folded.
 *
 * A part is an activation, or a stretch of a long one, with all that it starts. An unfolded part
 * lists its steps, which are either its own vertices or shorter stretches. The heaviest way down
 * the critical path is unfolded first, and then level after level. The figures of parts are exact.
 */
#ifndef PERF_TASKS_OUTLINE_H
#define PERF_TASKS_OUTLINE_H

#include "tasks/path.h"

enum { OUTLINE_STEPS_MAX = 40, OUTLINE_DEPTH_MAX = 32 };

struct outline_step {
    uint32_t vertex; /* TASK_NONE for a stretch */
    uint32_t part;   /* the stretch, or what a fork starts; otherwise TASK_NONE */
};

struct outline_part {
    uint32_t first, last; /* its vertices, with those of all that it starts */
    uint32_t last_own;
    uint32_t parent, depth;          /* parts[0] has TASK_NONE; a parent stands before its parts */
    uint32_t first_step, step_count; /* none while it is folded */
    uint32_t own_vertices, own_forks, forks;
    uint32_t left_running;   /* of those forks, the ones that a later vertex waits for */
    uint32_t callee;         /* the name of what all its own forks start, or TASK_NONE */
    uint64_t work, critical; /* ns, in all and on the critical path */
    bool is_stretch, is_critical;
    bool is_on_way; /* down the critical path */
};

struct outline {
    const struct task_graph *graph;
    const struct task_path *path;
    struct outline_part *parts;
    struct outline_step *steps;
    size_t part_count, step_count;
    size_t folded_vertices;

    size_t part_capacity, step_capacity; /* private */
};

/* From a vertex to a later one; it stops at the end of the first one's activation. */
struct vertex_range {
    uint32_t first, last;
};

struct vertex_range outline_range_of(const struct task_graph *graph, uint32_t activation);
/* Unfolds no further part once it has `step_limit` steps. The graph and the path outlive it. */
void outline_make(struct outline *out, const struct task_graph *graph, const struct task_path *path,
                  struct vertex_range range, size_t step_limit);
void outline_free(struct outline *outline);

#endif
