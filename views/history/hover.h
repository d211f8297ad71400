/* What history.js shows on hovering: one commit of each bin, the one with most to tell. */
#ifndef PERF_VIEWS_HISTORY_HOVER_H
#define PERF_VIEWS_HISTORY_HOVER_H

#include "views/history/panel.h"

/* Writes the data and the script, which come last in the picture. */
void history_hover_write(struct svg *svg, const struct panel *panels, size_t count,
                         const struct commit_axis *axis);

#endif
