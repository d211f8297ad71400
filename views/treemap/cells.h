/* The treemap's nested rectangles, and the key to their colours. treemap.js draws the same. */
#ifndef PERF_VIEWS_TREEMAP_CELLS_H
#define PERF_VIEWS_TREEMAP_CELLS_H

#include "picture/call_picture.h"

void treemap_draw_cells(struct svg *svg, const struct call_scene *scene, struct box box,
                        uint32_t rank_limit);
/* `start` is on the baseline. */
void treemap_draw_key(struct svg *svg, struct point start);

#endif
