/* A series' newest levels as a small line in a page. */
#ifndef PERF_SITE_SPARKLINE_H
#define PERF_SITE_SPARKLINE_H

#include "site/status.h"
#include "svg/writer.h"

/* It starts no earlier than the last point before the commit `first`. */
void sparkline_add(struct svg *svg, const struct track *track, size_t first);

#endif
