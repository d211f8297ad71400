/*
 * What happened to a series, as signs in a lane above its plot. The weightiest are placed first
 * and get words; one that finds no room is left to the tooltip.
 */
#ifndef PERF_VIEWS_HISTORY_MARKS_H
#define PERF_VIEWS_HISTORY_MARKS_H

#include "views/history/axis.h"
#include "views/history/chart.h"

enum sign {
    SIGN_RISE,
    SIGN_FALL,
    SIGN_DRIFT,
    SIGN_CLASS,
    SIGN_ACCEPTED,
    SIGN_BREAK,
    SIGN_FAILED,
    SIGN_COUNT,
};

enum { LANE_ROW_HEIGHT = 15 };

struct mark {
    enum sign sign;
    enum verdict verdict; /* neutral, unless it is a step or a drift */
    size_t commit;
    const struct timeline_point *point; /* NULL for an acceptance */
    double weight;
    const struct timeline_point *before; /* for a break: the point before it in the line */

    /* Set by lane_place. */
    bool is_placed, has_words;
    size_t row;
    double from, to; /* pixels */
};

struct lane {
    struct mark *marks; /* the weightiest first */
    size_t count, capacity;
    size_t row_count;
};

void lane_init(struct lane *lane, const struct chart *chart, const struct chart_panel *panel);
void lane_place(struct lane *lane, const struct commit_axis *axis);
/* Its rows rise from `bottom`. */
void lane_draw(struct svg *svg, const struct lane *lane, const struct commit_axis *axis,
               double bottom);

/* Adds what the point's marks mean, a sentence each. */
void marks_describe(struct strlist *lines, const struct chart_line *line, size_t point);
void sign_draw(struct svg *svg, enum sign sign, enum verdict verdict, struct point centre);

#endif
