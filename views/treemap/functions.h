/* The table of functions beside the treemap. functions.js draws it again, for the current root. */
#ifndef PERF_VIEWS_TREEMAP_FUNCTIONS_H
#define PERF_VIEWS_TREEMAP_FUNCTIONS_H

#include "picture/call_picture.h"

void treemap_draw_functions(struct svg *svg, const struct call_scene *scene, struct box box);

#endif
