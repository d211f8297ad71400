/*
 * The series that a picture sets against one another. Those of one metric and unit, with sizes or
 * without, make a group. Each is labelled with what tells it from the others there.
 */
#ifndef PERF_PICTURE_SERIES_GROUP_H
#define PERF_PICTURE_SERIES_GROUP_H

#include "picture/caption.h"
#include "picture/levels.h"

enum { GROUP_MEMBERS_MAX = 60, SERIES_GROUPS_MAX = 12 };

struct group_member {
    const struct view_source *source;
    const struct profile *profile;
    const struct series *series;
    char *label;
    struct levels levels;
};

struct series_group {
    struct group_member items[GROUP_MEMBERS_MAX]; /* those that correspond stand together */
    size_t count;                                 /* at least 1 */
};

struct series_groups {
    struct series_group items[SERIES_GROUPS_MAX];
    size_t count;
    struct caption caption;
};

/* Takes what the settings ask for; without --metric, the first metric. Free `out` in any case. */
int series_groups_gather(struct series_groups *out, const struct view_input *input);
void series_groups_free(struct series_groups *groups);

/* Whether both are one thing, measured in two sources. */
bool members_correspond(const struct group_member *left, const struct group_member *right);
/* What the better of two such series is: "faster", "smaller", "lower" or "higher". */
const char *member_better_word(const struct group_member *member);

#endif
