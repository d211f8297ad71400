/* The limits that rules set on one commit's series, whatever the commit before it was like. */
#ifndef PERF_POLICY_LIMITS_H
#define PERF_POLICY_LIMITS_H

#include "profile/series.h"

enum breach { BREACH_NONE, BREACH_MAX, BREACH_MIN, BREACH_SINCE, BREACH_CLASS };

/* What is known of a series at one commit. */
struct limit_facts {
    const struct traits *traits;
    const struct size_median *points; /* as from series_size_medians; at least one */
    size_t point_count;
    double lower_quartile, upper_quartile; /* of the samples behind points[0] */
    const char *class_name;
    double exponent;
    double since_ratio; /* to the commit that its rule counts from; NaN if that is unknown */
};

struct breach_text {
    char text[80];
};

bool limits_exist(const struct ruling *ruling);
/* Noise alone breaks no limit: three quarters of the samples must. */
enum breach limits_find_breach(const struct limit_facts *facts);
/* "over its budget of 2.00 M", or "quadratic, where the limit is linear"; "" for none. */
struct breach_text limits_describe(enum breach breach, const struct limit_facts *facts,
                                   const char *unit);
/* The threshold that a rule with `since` has for the whole change. */
double limits_since_threshold(const struct traits *traits, bool is_paired);

#endif
