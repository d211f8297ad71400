/* A trace that has been laid out: as a still picture, and as the data that trace_panel.js reads. */
#ifndef PERF_PICTURE_TRACE_FIGURE_H
#define PERF_PICTURE_TRACE_FIGURE_H

#include "picture/scheme_chart.h"
#include "picture/trace_layout.h"

/* Its upper left corner is at 0, 0. */
void trace_figure_draw(struct svg *svg, const struct trace_layout *layout);
/* `chart` is the scheme that stands beside it, or NULL. */
void trace_figure_write(struct json *json, const struct trace_layout *layout,
                        const struct scheme_chart *chart);
/* Explains the marks in the top of `room`, and returns the height. A NULL `svg` only measures. */
double trace_figure_key(struct svg *svg, struct box room);

/* The outline of a vertex around 0, 0; NULL for a segment, whose width varies. */
const char *trace_figure_shape(enum vertex_kind kind);
/* The outline of the marker before a part's name. */
const char *trace_figure_marker(bool is_open, bool can_open);
/* The classes that a part has whether it is open or not. */
NEVER_NULL char *trace_figure_part_classes(const struct outline *outline, uint32_t number);

#endif
