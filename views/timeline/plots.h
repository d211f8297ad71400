/* The plots under the schedule: parallelism over time, and speed-up against processors. */
#ifndef PERF_VIEWS_TIMELINE_PLOTS_H
#define PERF_VIEWS_TIMELINE_PLOTS_H

#include "svg/plot.h"
#include "views/timeline/replay.h"

/* Busy processors over time, with room for `least_top` of them. Returns the area of the data. */
struct box plots_draw_load(struct svg *svg, const struct replay *replay, const struct strip *strip,
                           struct box box, uint32_t least_top);
void plots_draw_speedup(struct svg *svg, const struct replay *replay, struct box box);

#endif
