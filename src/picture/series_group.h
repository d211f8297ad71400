/*
 * The series that a picture sets against one another. Those of one metric and unit, with sizes or
 * without, make a contest. Each is labelled with what tells it from the others there.
 */
#ifndef PERF_PICTURE_SERIES_GROUP_H
#define PERF_PICTURE_SERIES_GROUP_H

#include "picture/caption.h"
#include "picture/levels.h"

enum { CONTENDERS_MAX = 60, CONTESTS_MAX = 12 };

struct contender {
    const struct view_source *source;
    const struct profile *profile;
    const struct series *series;
    char *label;
    struct levels levels;
};

struct series_group {
    struct contender items[CONTENDERS_MAX]; /* those that correspond stand together */
    size_t count;                           /* at least 1 */
};

struct contests {
    struct series_group items[CONTESTS_MAX];
    size_t count;
    struct caption caption;
};

/* Takes what the settings ask for; without --metric, the first metric. Free `out` in any case. */
int contests_gather(struct contests *out, const struct view_input *input);
void contests_free(struct contests *contests);

/* Whether both are one thing, measured in two sources. */
bool contenders_correspond(const struct contender *left, const struct contender *right);
/* What the better of two such series is: "faster", "smaller", "lower" or "higher". */
const char *contender_virtue(const struct contender *contender);

#endif
