/*
 * What a history shows, before any pixels: a panel for each series of each job, in it a line for
 * each machine, and on that a point for each measured commit. It points into the timeline.
 */
#ifndef PERF_VIEWS_HISTORY_CHART_H
#define PERF_VIEWS_HISTORY_CHART_H

#include "plugin/view.h"
#include "timeline/timeline.h"

enum { CHART_PANELS_MAX = 60 };

struct chart_line {
    size_t machine;
    const struct timeline_point **points; /* oldest first; at least one */
    size_t count, capacity;
};

struct chart_failure {
    size_t commit;
    const struct profile_summary *profile;
};

/* One job under one collector. */
struct chart_job {
    struct chart_failure *failures; /* oldest first */
    size_t failure_count, failure_capacity;
    size_t *successes; /* their commits, oldest first */
    size_t success_count, success_capacity;
};

struct chart_panel {
    const struct timeline_point *newest;
    const struct chart_job *job;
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
};

/* The input has a timeline. */
void history_chart_init(struct chart *chart, const struct view_input *input);
void history_chart_free(struct chart *chart);

/* Whether a point of the line cannot be compared with the one before it. */
bool chart_is_break(const struct chart_line *line, size_t point);
/* A measured value of the point, scaled as its median was to join later sizes. */
double chart_joined(const struct timeline_point *point, double value);

#endif
