/*
 * Each series along a line of commits, with its steps, drift and changes of class.
 *
 *     struct timeline timeline;
 *     timeline_build(&timeline, summaries, count);
 *
 * Build it from a first-parent line, oldest commit first. Summaries may be empty; a commit where a
 * series is unmeasured or failed has no point in it. The timeline points into the summaries' data,
 * so free it first. To follow a long history in bounded memory, see history/window.h.
 */
#ifndef PERF_TIMELINE_TIMELINE_H
#define PERF_TIMELINE_TIMELINE_H

#include "policy/policy.h"
#include "stats/steps.h"
#include "timeline/summary.h"
#include "util/names.h"

/* What happened to a series at one commit. Every reader reports this; none judges for itself. */
struct timeline_change {
    enum { TIMELINE_PLAIN, TIMELINE_STEP, TIMELINE_DRIFT } kind;
    enum verdict verdict;   /* unchanged or unknown for a plain one */
    enum evidence evidence; /* a stored ratio is a hint, and is not to be shown as a number */
    uint32_t unmeasured;    /* commits after `base`, any of which may be the cause; 0 for a drift */
    double ratio;           /* NaN if nothing compares */
    /* The point that it was compared with, or where a drift began; NULL if nothing compares. */
    const struct timeline_point *base;
    const double *smaller_size; /* where it was found, if not at the size of the line; or NULL */
};

struct timeline_point {
    size_t commit;  /* its place among the summaries */
    const char *id; /* of that commit; "" if it is unknown */
    const struct profile_summary *profile;
    const struct series_summary *series;
    double value;  /* the median; where sizes have changed since, scaled to join the later ones */
    double level;  /* the value without its noise, on the same scale; only a change moves it */
    bool is_break; /* it does not compare with the point before: other conditions, or other sizes */
    enum verdict drift_verdict; /* kept apart, as a drift may end at a step */
    enum evidence drift_evidence;
    enum breach breach; /* of a rule's limit, whichever commit began it */
    struct step_marks marks;
    struct timeline_change change; /* its step, or else the drift that ends here, or else `own` */
    struct timeline_change own;    /* from the point before, whatever has drifted */
    const char *old_class;         /* where the class changes clearly and for good; else NULL */
    double old_exponent;           /* of that class */
};

/* One key, name, metric and unit. */
struct timeline_series {
    const struct profile_summary *profile; /* the newest that has it */
    struct timeline_point *points;         /* oldest first; at least one */
    size_t count, capacity;
};

/* A measured commit of a merged branch. It is no part of any line, and is judged in the log. */
struct merged_commit {
    size_t merge; /* the place of the commit that brought it in */
    const char *subject;
    const char *link;              /* the address that a click on it leads to, or NULL */
    struct commit_summary summary; /* with its id */
};

struct timeline {
    const struct commit_summary *commits; /* what it was built from */
    struct timeline_series *series;       /* in order of first appearance */
    size_t count, capacity;
    struct names ids; /* of the series and their aliases */
    size_t *places;   /* in `series`, for each of those */
    size_t place_capacity;
    /* In the order of their merges, and then oldest first. Whoever lists the commits sets them. */
    const struct merged_commit *merged;
    size_t merged_count;
};

void timeline_build(struct timeline *out, const struct commit_summary *summaries, size_t count);
void timeline_free(struct timeline *timeline);

/* The drift that ends at a point. It has no base if none does. */
struct timeline_change timeline_drift(const struct timeline_point *point);
/* What the values up to this point agree on; for judging a stored one against it. */
struct usual_level timeline_usual_level(const struct timeline_series *series,
                                        const struct timeline_point *last);
/*
 * Noise swaps classes as close as linear and n log n. This is the summary whose class most of the
 * latest points have, as far back as the pairs show no change.
 */
const struct series_summary *timeline_usual_class(const struct timeline_series *series,
                                                  const struct timeline_point *last);

/* NULL if the timeline lacks it. `like` may be of any commit. */
const struct timeline_series *timeline_find(const struct timeline *timeline,
                                            const struct series_summary *like);
const struct timeline_point *timeline_newest(const struct timeline_series *series);
/* NULL if that commit has no point, or `series` is NULL. */
const struct timeline_point *timeline_point_at(const struct timeline_series *series, size_t commit);

#endif
