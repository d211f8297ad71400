/* A simulation in the terminal: its runs, and a plot of speed-up against processors. */
#ifndef PERF_PLUGIN_SPEEDUP_TEXT_H
#define PERF_PLUGIN_SPEEDUP_TEXT_H

#include "plugin/view.h"

/* Adds nothing if nothing was simulated. */
void speedup_text_add(struct buffer *out, const struct view_input *input,
                      const struct simulation *simulation);

#endif
