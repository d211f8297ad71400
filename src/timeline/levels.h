/*
 * The line without noise. Counts and paired ratios say how far each commit moved a series, and an
 * "unchanged" moves nothing. What that loses, a tie to an older commit finds again, as drift. The
 * measured values only say where the whole line lies.
 */
#ifndef PERF_TIMELINE_LEVELS_H
#define PERF_TIMELINE_LEVELS_H

#include "timeline/timeline.h"

/*
 * Takes a series that was judged by its values alone. It replaces the verdicts and marks wherever
 * a pairing knows better, and sets each point's level.
 */
void levels_follow(struct timeline_series *series);

#endif
