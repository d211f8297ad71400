/* One task graph's part of the picture: its figures and key, the schedule, and the plots. */
#ifndef PERF_VIEWS_TIMELINE_PANEL_H
#define PERF_VIEWS_TIMELINE_PANEL_H

#include "svg/shapes.h"
#include "views/timeline/replay.h"

enum { PANEL_PLOT_HEIGHT = 240 };

struct timeline_panel {
    char *name; /* NULL if it is the only one */
    struct replay replay;
};

/* `room.height` is that of a plot. Returns the whole height, and draws unless `svg` is NULL. */
double timeline_panel_lay_out(struct svg *svg, const struct timeline_panel *panel, struct box room);

#endif
