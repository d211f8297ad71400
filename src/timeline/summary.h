/* The few figures of a commit's profiles that a history needs, in a form that is quick to cache. */
#ifndef PERF_TIMELINE_SUMMARY_H
#define PERF_TIMELINE_SUMMARY_H

#include "policy/limits.h"
#include "profile/profile.h"
#include "util/names.h"

enum { SUMMARY_ID_LENGTH = 40 };

/* See profile/pairing.h. */
struct pairing_summary {
    const char *base;
    enum verdict verdict;
    bool is_identical, is_tie;
    double ratio;
    float threshold;
    float error; /* half the width of its confidence interval, as a logarithm; 0 if unknown */
    double size; /* at which it compared, or NaN */
};

/* In a summary, a string that is unknown is "". */
struct series_summary {
    const char *id;       /* the same in every commit: a hash of the key, name, metric and unit */
    const char *alias_id; /* the same of its alias */
    const char *name, *metric, *unit, *class_name;
    double exponent; /* of the class, or NaN */
    struct traits traits;
    bool is_slight; /* a function's time that is below its floor */
    uint16_t pairing_count;
    uint32_t point_count;
    struct size_median *points;       /* as from series_size_medians; at least one */
    struct pairing_summary *pairings; /* in the memory of `points`, as a long history has many */
    double lower_quartile, upper_quartile; /* of the samples behind points[0] */
    double since_ratio; /* as in struct limit_facts; it is not encoded, and nor are the rules */
};

struct profile_summary {
    uint64_t key;
    uint64_t stamp; /* a hash of its id in the store */
    const char *job, *collector, *machine, *compiler, *kernel;
    const char *conditions; /* as from conditions_text */
    enum outcome_kind outcome;
    bool is_one_off, has_commit;
    const char *reason;
    struct series_summary *series;
    size_t series_count;
};

struct commit_summary {
    char *bytes; /* what the strings point into, unless they are interned */
    struct profile_summary *profiles;
    size_t count;
    /* These two are not encoded. Whoever lists the commits sets them. */
    char id[SUMMARY_ID_LENGTH + 1];
    uint32_t left_out; /* commits between this one and the one before it in the list */
};

/* The id that a series of a profile with this key has in a summary. The caller frees it. */
char *summary_series_id(uint64_t key, const struct series *series);

void summary_encode(struct buffer *out, const struct profile *profiles, size_t count);
/* Free `out` whatever the result. */
bool summary_decode(struct commit_summary *out, const void *bytes, size_t length);
/* Encodes and decodes in one step. */
void summary_make(struct commit_summary *out, const struct profile *profiles, size_t count);
/* Moves its strings into a set that many summaries share, and that must outlive them. */
void summary_intern(struct commit_summary *summary, struct names *strings);
void summary_free(struct commit_summary *summary);
void summary_free_profile(struct profile_summary *profile);
void summary_free_series(struct series_summary *series);

const struct profile_summary *summary_find_profile(const struct commit_summary *summary,
                                                   uint64_t key);
/* The series that measures the same as `like`, looked for first at `likely_place`; or NULL. */
const struct series_summary *summary_find_series(const struct profile_summary *profile,
                                                 const struct series_summary *like,
                                                 size_t likely_place);
/* Whether they were measured under different conditions, so that no change can be told. */
bool summary_is_unlike(const struct profile_summary *old, const struct profile_summary *new);
/* The series that this one follows, by its traits; or NULL. */
const struct series_summary *summary_find_leader(const struct profile_summary *profile,
                                                 const struct series_summary *series);
/* Whether the series has the name of its job, which need not be said twice. */
bool summary_is_named_after_job(const struct profile_summary *profile,
                                const struct series_summary *series);
/* New over old at the largest size that both have, or NaN. */
double summary_ratio(const struct series_summary *old, const struct series_summary *new);
struct limit_facts summary_limit_facts(const struct series_summary *series);
/* Of the samples at the largest size, as the median is. */
void summary_find_quartiles(double *lower, double *upper, const struct series *series);

#endif
