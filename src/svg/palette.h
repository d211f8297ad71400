/*
 * Colours and dashes for telling series apart, as class names. The hues follow Okabe and Ito's
 * palette for colour-blind readers, and each theme has its own tones. A hue sets `color`, which the
 * classes `line`, `fill` and `dots` paint with, on the same element or inside it.
 */
#ifndef PERF_SVG_PALETTE_H
#define PERF_SVG_PALETTE_H

#include <stddef.h>

/* Both repeat, and their first 40 pairs differ. Dash 0 is solid. */
const char *palette_hue(size_t index);
const char *palette_dash(size_t index);

#endif
