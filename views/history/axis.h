/*
 * The axis of commits, which all panels share. Commits are evenly spaced. Where they are many,
 * neighbours share a bin, which is drawn as one, so that the picture's size has a limit.
 */
#ifndef PERF_VIEWS_HISTORY_AXIS_H
#define PERF_VIEWS_HISTORY_AXIS_H

#include "plugin/view.h"
#include "svg/shapes.h"
#include "util/number.h"

struct commit_axis {
    const struct view_source *sources;
    size_t count;
    size_t bin_count; /* at most `count` */
    double left, width;
};

/* The pixel of a commit's middle; half a commit less is that of its left edge. */
double commit_axis_place(const struct commit_axis *axis, double commit);
size_t commit_axis_bin(const struct commit_axis *axis, size_t commit);
/* The first commit of a bin; `count` for the one after the last. */
size_t commit_axis_bin_start(const struct commit_axis *axis, size_t bin);

/* Labels and tags go below `area`, and a tag's line across it. */
void commit_axis_draw(struct svg *svg, const struct commit_axis *axis, struct box area);

/* "2024-05-01", in UTC; "" if it is unknown. */
struct number_text commit_date(const struct view_source *source);

#endif
