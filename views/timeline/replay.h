/* All that the timeline shows of one task graph, in a size that does not grow with the graph. */
#ifndef PERF_VIEWS_TIMELINE_REPLAY_H
#define PERF_VIEWS_TIMELINE_REPLAY_H

#include "tasks/path.h"
#include "tasks/schedule.h"

/* What time is spent on: one of the procedures with the most work, any other, or a cost. */
enum { USES_NAMED_MAX = 6, USE_OTHER = USES_NAMED_MAX, USE_COSTS, USES };

enum { LANES_MAX = 64, SLOTS_MAX = 1500, COLUMNS_MAX = 768 };

/* A stretch of time. Each figure is a mean number of busy processors. */
struct cell {
    double load[USES];
    double critical;
};

struct strip {
    struct cell *cells;
    size_t count;
    double time; /* of them all */
};

struct replay {
    const struct task_graph *graph;
    struct task_path path;
    struct schedule_extent extent;
    struct simulation curve;

    uint8_t *use_of_name; /* for each of the graph's names */
    const char *use_names[USES];
    double use_times[USES];

    struct strip lanes[LANES_MAX];
    size_t lane_count;
    uint32_t shown, per_lane; /* processors */
    struct strip all, critical;
    struct strip unlimited; /* with a processor for everything, and no costs */

    struct task_slot *slots; /* all of them if they are few, or else NULL */
    size_t slot_count;
    uint32_t latest_vertex; /* private */
};

/* The graph has some work. Takes over `curve`, and simulates its runs that have no time yet. */
void replay_init(struct replay *out, const struct task_graph *graph, uint32_t processors,
                 struct simulation curve);
void replay_free(struct replay *replay);

size_t replay_use(const struct replay *replay, uint32_t vertex);
uint32_t replay_lane_processors(const struct replay *replay, size_t lane);

double cell_load(const struct cell *cell);
/* The mean of `count` cells from `first` on. */
struct cell strip_mean(const struct strip *strip, size_t first, size_t count);

#endif
