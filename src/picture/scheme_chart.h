/*
 * A scheme as flow charts, one below the other. Each node has a row. Edges that skip rows run down
 * the left; loops run up the right, as do the dashed edges from calls to their procedures.
 */
#ifndef PERF_PICTURE_SCHEME_CHART_H
#define PERF_PICTURE_SCHEME_CHART_H

#include "svg/shapes.h"
#include "tasks/scheme.h"
#include "util/json.h"

enum { SCHEME_ROWS_MAX = 240, SCHEME_CHART_WIDTH = 520 };

struct scheme_row {
    uint32_t node;
    struct box box;
};

struct scheme_chart {
    const struct task_graph *graph;
    struct scheme scheme;
    struct scheme_row rows[SCHEME_ROWS_MAX];
    size_t row_count;
    uint32_t *row_of; /* for each node; TASK_NONE for one that is left out */
    size_t wanted_count;
    double height;
};

/* Takes the procedures that `globs` select, as far as `row_limit` rows go. */
void scheme_chart_make(struct scheme_chart *out, const struct task_graph *graph,
                       const struct task_path *path, const struct strlist *globs, size_t row_limit);
/* Its upper left corner is at 0, 0. */
void scheme_chart_draw(struct svg *svg, const struct scheme_chart *chart);
void scheme_chart_free(struct scheme_chart *chart);

#endif
