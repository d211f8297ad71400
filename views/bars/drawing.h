/* Draws a chart as a panel. Bars lie on their sides, so that each label has a row of its own. */
#ifndef PERF_VIEWS_BARS_DRAWING_H
#define PERF_VIEWS_BARS_DRAWING_H

#include "svg/shapes.h"
#include "views/bars/chart.h"

/* `pitch` is the height of one bar's row. */
double chart_height(const struct chart *chart, double width, double pitch);
void chart_draw(struct svg *svg, const struct chart *chart, struct box box, double pitch);

#endif
