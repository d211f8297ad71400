/* The measured commits of merged branches, as rings that lead up to their merge. */
#ifndef PERF_VIEWS_HISTORY_BRANCHES_H
#define PERF_VIEWS_HISTORY_BRANCHES_H

#include "svg/plot.h"
#include "views/history/axis.h"
#include "views/history/chart.h"

/* One merged commit's value in a panel. */
struct ring {
    const struct merged_commit *commit;
    size_t machine;
    double place; /* on the axis of commits, between its merge and the commit before that */
    double value;
};

struct rings {
    struct ring *items; /* in the order of their merges */
    size_t count, capacity;
};

/* The caller frees `items`. */
void rings_list(struct rings *out, const struct chart *chart, const struct chart_panel *panel);
void rings_draw(struct svg *svg, const struct rings *rings, const struct commit_axis *axis,
                const struct scale *y);
void ring_draw(struct svg *svg, size_t machine, struct point centre);

#endif
