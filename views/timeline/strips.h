/* Draws a strip across a box, and says on hover what its stretches hold. */
#ifndef PERF_VIEWS_TIMELINE_STRIPS_H
#define PERF_VIEWS_TIMELINE_STRIPS_H

#include "svg/shapes.h"
#include "views/timeline/replay.h"

/* The classes that paint a use. */
const char *use_classes(size_t use);

/* In both, a load of `full` fills the box. Here each column has the colour of its main use. */
void strip_draw_main_use(struct svg *svg, const struct strip *strip, struct box box, double full);
void strip_draw_stacked(struct svg *svg, const struct strip *strip, struct box box, double full);
/* Fills the columns in which some of the critical path runs. */
void strip_draw_critical(struct svg *svg, const struct strip *strip, struct box box);

/* `name` heads each tooltip. The load is a share of `processors`, or a number if that is 0. */
void strip_add_tips(struct svg *svg, const struct replay *replay, const struct strip *strip,
                    struct box box, const char *name, uint32_t processors);

#endif
