/* The schedule: a lane for the critical path, and one for each processor or group of them. */
#ifndef PERF_VIEWS_TIMELINE_LANES_H
#define PERF_VIEWS_TIMELINE_LANES_H

#include "svg/shapes.h"
#include "views/timeline/replay.h"

/* The height that they need at their usual size. */
double lanes_height(const struct replay *replay);
/* Time runs across `area`. The labels stand to its left, in `margin`. */
void lanes_draw(struct svg *svg, const struct replay *replay, struct box area, double margin);

#endif
