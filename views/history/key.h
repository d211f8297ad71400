/* The key: the machines' lines, and the signs that the picture uses. */
#ifndef PERF_VIEWS_HISTORY_KEY_H
#define PERF_VIEWS_HISTORY_KEY_H

#include "views/history/panel.h"

/* Fills rows from the top of `box`, and returns their height. A NULL `svg` only measures. */
double history_key_draw(struct svg *svg, const struct chart *chart, const struct usage *usage,
                        struct box box);

#endif
