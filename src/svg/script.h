/*
 * What makes a picture interactive. The still picture must be complete without it, so controls are
 * made by the script, and never written here.
 *
 *     svg_open_region(&svg, "cells", box);    the script finds it with findRegion(parent, "cells")
 *     ... draw ...
 *     svg_close(&svg);
 *     svg_data(&svg, json);                   the script reads it with readData(parent)
 *     svg_script(&svg, (const char *[]){embedded_views_name_js, NULL});
 */
#ifndef PERF_SVG_SCRIPT_H
#define PERF_SVG_SCRIPT_H

#include "svg/shapes.h"

/* Opens a group whose content a script may draw again, inside `box`. */
void svg_open_region(struct svg *svg, const char *classes, struct box box);
/* JSON for the script. It is escaped like any text, so users' names in it are harmless. */
void svg_data(struct svg *svg, const char *json);
/*
 * Comes last in the picture. `sources` ends in NULL. They run in one private scope, in strict mode,
 * after elements.js, number.js, label.js and tooltip.js.
 */
void svg_script(struct svg *svg, const char *const *sources);

#endif
