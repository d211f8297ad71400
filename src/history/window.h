/*
 * Timelines for a walk that goes from newer commits to older ones, in bounded memory. A window
 * holds a stretch of one first-parent line and slides along with the walk. There are a few, since
 * a walk moves between merged branches.
 */
#ifndef PERF_HISTORY_WINDOW_H
#define PERF_HISTORY_WINDOW_H

#include "history/previous.h"
#include "timeline/timeline.h"

/* A commit is judged with at least so many measured ones on each side, where there are any. */
enum { WINDOW_CONTEXT = 30 };

struct windows;

/* A commit's place in a timeline. */
struct window_view {
    const struct timeline *timeline; /* NULL for a commit without profiles */
    size_t commit;
};

struct windows *windows_open(const struct previous_search *search);
/* `out` holds until the next call. */
int windows_view(struct window_view *out, struct windows *windows, const struct object_id *commit);
void windows_close(struct windows *windows);

#endif
