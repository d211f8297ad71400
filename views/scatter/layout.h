/* The grid of panels: how many columns, how large each panel is, and so how large the picture. */
#ifndef PERF_VIEWS_SCATTER_LAYOUT_H
#define PERF_VIEWS_SCATTER_LAYOUT_H

#include "svg/document.h"
#include "views/scatter/panel.h"

struct layout {
    const struct panel *panels;
    size_t count; /* at least 1 */

    size_t columns;
    struct panel_room room;
};

/* Fills in the layout, and the document's width and height where they are 0. */
void layout_choose(struct layout *layout, struct document *document);
void layout_draw(struct svg *svg, const struct layout *layout, struct box body);

#endif
