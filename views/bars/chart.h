/*
 * A chart arranges the readings of one unit as groups of bars. The variables that they all share
 * make its heading, and those that differ label the bars.
 */
#ifndef PERF_VIEWS_BARS_CHART_H
#define PERF_VIEWS_BARS_CHART_H

#include "views/bars/reading.h"

enum { CHART_BARS_MAX = 120 };

/* A whole bar, or one part of a stacked one. */
struct chart_part {
    const struct reading *reading;
    size_t group, label, hue; /* numbers in the chart's groups, labels and hues */
    size_t subject;           /* the same for a bar's revisions, which keeps them together */
    size_t bar;
    double base; /* where it starts */
};

struct chart_bar {
    const struct chart_part *parts;
    size_t part_count;
    double total;
    bool opens_group;
};

struct chart {
    const struct bars_options *options;
    char *heading;
    struct names groups, labels, hues;
    struct chart_part *parts;
    size_t part_count, part_capacity;
    struct chart_bar bars[CHART_BARS_MAX];
    size_t bar_count, left_out_count;
};

/* Start from `{options}`, add at least one reading, then arrange. */
void chart_add(struct chart *chart, const struct reading *reading);
void chart_arrange(struct chart *chart);
void chart_free(struct chart *chart);

#endif
