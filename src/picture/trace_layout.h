/*
 * Where the parts of an outline stand. trace_layout.js does the same in the browser, and
 * tests/browser checks that the two agree.
 *
 * A part is a box in which its vertices run from left to right. What it forks hangs below, the
 * first lowest, so that no edges cross. Each round of forks and their wait takes a line of its own,
 * as does each open stretch.
 */
#ifndef PERF_PICTURE_TRACE_LAYOUT_H
#define PERF_PICTURE_TRACE_LAYOUT_H

#include "svg/shapes.h"
#include "tasks/outline.h"

enum {
    TRACE_ROW = 24,     /* the height of a closed part */
    TRACE_LABEL_X = 20, /* the marker stands before it */
    TRACE_LANE = 7,     /* how far from what they pass the edges between lines run */
    TRACE_NOTE_GAP = 6,
};

struct step_place {
    double width;
    uint32_t join; /* the step that waits for what this fork starts, if it is in the same part */
    bool starts_line;

    struct point at;  /* the middle of its left side, within its part */
    struct point end; /* for the last of a line: the lower right corner of all that line */
};

struct part_place {
    char *name, *note;
    double name_width, label_width;
    bool is_flat; /* it holds no parts, so its vertices follow its name */
    bool is_open;

    struct box box;     /* within its parent */
    double entry, exit; /* the heights at which edges meet its sides */
};

struct trace_layout {
    const struct outline *outline;
    struct part_place *parts;
    struct step_place *steps;
};

/* Opens the first part, and as many others as fit in the size of `room`. */
void trace_layout_make(struct trace_layout *out, const struct outline *outline, struct box room);
void trace_layout_free(struct trace_layout *layout);

#endif
