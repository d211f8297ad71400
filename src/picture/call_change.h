/* What became of each call path between an old call tree and a new one. */
#ifndef PERF_PICTURE_CALL_CHANGE_H
#define PERF_PICTURE_CALL_CHANGE_H

#include "profile/call_tree.h"

struct path_change {
    double old_total;  /* negative for a path that is new */
    double gone;       /* the old cost of the callees that it no longer has */
    bool is_by_chance; /* the difference lies within the sampling error */
};

struct call_changes {
    struct path_change *paths; /* by node of the new tree; then one for what is above its roots */
    char *gone_notice;         /* how much vanished, and the costliest of it; or NULL */
};

/* If the new tree `is_sampled`, a small path that it lacks may have been missed, and is not gone.
 */
void call_changes_find(struct call_changes *out, const struct call_tree *old,
                       const struct call_tree *new, bool is_sampled);
void call_changes_free(struct call_changes *changes);

enum { CHANGE_GRADES = 8, CHANGE_GRADE_NEW = CHANGE_GRADES - 1 };

/* From 0, for a cost that has halved at least, to 6 for one that has doubled; or the last. */
unsigned path_change_grade(struct path_change change, double total);
const char *change_grade_name(unsigned grade);
/* "was 12 µs (+40%), of which 3 µs in calls that are gone", or "new". */
NEVER_NULL char *path_change_describe(struct path_change change, double total, const char *unit);

#endif
