/* The few figures of a commit's profiles that a history needs, in a form that is quick to cache. */
#ifndef PERF_TIMELINE_SUMMARY_H
#define PERF_TIMELINE_SUMMARY_H

#include "profile/profile.h"

/* In a summary, a string that is unknown is "". */
struct series_summary {
    const char *name, *metric, *unit, *class_name;
    struct traits traits;
    bool is_slight;             /* a function's time that is below its floor */
    struct size_median *points; /* as from series_size_medians; at least one */
    size_t point_count;
};

struct profile_summary {
    uint64_t key;
    const char *job, *collector, *machine, *compiler, *kernel;
    const char *conditions; /* as from conditions_text */
    enum outcome_kind outcome;
    const char *reason;
    struct series_summary *series;
    size_t series_count;
};

struct commit_summary {
    char *bytes; /* what the strings point into */
    struct profile_summary *profiles;
    size_t count;
    size_t *owners; /* how many share it, once summary_share was used */
};

void summary_encode(struct buffer *out, const struct profile *profiles, size_t count);
/* Free `out` whatever the result. */
bool summary_decode(struct commit_summary *out, const void *bytes, size_t length);
/* Both of those in one. */
void summary_make(struct commit_summary *out, const struct profile *profiles, size_t count);
/* Another owner of the same data, which lasts until each has been freed. */
struct commit_summary summary_share(struct commit_summary *summary);
void summary_free(struct commit_summary *summary);

const struct profile_summary *summary_find_profile(const struct commit_summary *summary,
                                                   uint64_t key);
/* In name, metric and unit. */
bool summary_is_same_series(const struct series_summary *a, const struct series_summary *b);
/* The series that measures the same as `like`, looked for first at `likely_place`; or NULL. */
const struct series_summary *summary_find_series(const struct profile_summary *profile,
                                                 const struct series_summary *like,
                                                 size_t likely_place);
/* Whether they were measured under different conditions, so that no change can be told. */
bool summary_is_unlike(const struct profile_summary *old, const struct profile_summary *new);
/* The series that this one follows, by its traits; or NULL. */
const struct series_summary *summary_find_leader(const struct profile_summary *profile,
                                                 const struct series_summary *series);
/* New over old at the largest size that both have, or NaN. */
double summary_ratio(const struct series_summary *old, const struct series_summary *new);

#endif
