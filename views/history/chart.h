/*
 * What a history shows, before any pixels: a panel for each series of each job, in it a line for
 * each machine, and on that a point for each measured commit. It points into the view's input.
 */
#ifndef PERF_VIEWS_HISTORY_CHART_H
#define PERF_VIEWS_HISTORY_CHART_H

#include "plugin/view.h"
#include "profile/spread.h"
#include "timeline/timeline.h"

enum { CHART_PANELS_MAX = 60 };

struct chart_point {
    size_t commit; /* its place among the sources */
    uint64_t key;
    struct spread spread;                /* as measured */
    const struct timeline_point *joined; /* the value to draw, and its marks */
    char *rupture;                       /* why it does not compare with the one before; or NULL */
};

struct chart_line {
    size_t machine;
    struct chart_point *points; /* oldest first; at least one */
    size_t count, capacity;
};

struct chart_failure {
    size_t commit;
    const struct profile *profile;
};

/* One job under one collector. */
struct chart_job {
    struct chart_failure *failures; /* oldest first */
    size_t failure_count, failure_capacity;
    size_t *successes; /* their commits, oldest first */
    size_t success_count, success_capacity;
};

struct chart_panel {
    const struct profile *profile; /* the newest that has the series */
    const struct series *series;
    size_t job;
    struct chart_line *lines;
    size_t line_count, line_capacity;
};

struct chart {
    const struct view_input *input;
    struct chart_panel panels[CHART_PANELS_MAX];
    size_t panel_count;
    struct names panel_names; /* also of those beyond the limit */
    struct chart_job *jobs;
    size_t job_count, job_capacity;
    struct names job_names, machines;
    size_t measured_count; /* of commits */

    struct commit_summary *summaries;
    struct timeline timeline;
};

void history_chart_init(struct chart *chart, const struct view_input *input);
void history_chart_free(struct chart *chart);

/* The first of a commit's acceptances that covers the panel's job, or NULL. */
const struct view_acceptance *chart_acceptance(const struct chart *chart,
                                               const struct chart_panel *panel, size_t commit);
/* A measured value of the point, scaled as its median was to join later sizes. */
double chart_joined(const struct chart_point *point, double value);

#endif
