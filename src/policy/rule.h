/*
 * A job's `check: {rules: [...]}`. Rules are never stored. Whoever reads a profile to judge it
 * marks its series with today's rules, and the policy then finds them in each series' traits. Where
 * several rules give a series the same setting, the last one wins.
 */
#ifndef PERF_POLICY_RULE_H
#define PERF_POLICY_RULE_H

#include "config/config.h"
#include "policy/gate.h"
#include "profile/profile.h"

struct rule_settings {
    char *name, *metric;
    double threshold;
    bool ignore;
    char *max, *min;
    int worst_class; /* its place in model_kinds */
    char *since;
};

extern const struct option_table rule_settings_table;

/* A bound as it was written. */
struct rule_amount {
    double value;
    const char *unit; /* of the series that it suits, or NULL for any */
};

struct rule {
    struct options options; /* struct rule_settings */
    char *origin;           /* the config's file and line */
    struct rule_amount max, min;
};

/* Start from a zeroed one. Marks point into it. */
struct rule_set {
    struct rule *items;
    size_t count, capacity;
    double threshold;         /* the job's own, for the series that no rule gives one; or 0 */
    const struct rule *focus; /* one with `since`, to judge its series alone by; or NULL */
};

/* Free `out` whatever the result. */
int rule_set_read(struct rule_set *out, const struct config *config, const struct config_job *job);
void rule_set_free(struct rule_set *rules);

/* These three read only a series' name, metric and unit. `rules` may be NULL. */
bool rule_matches(const struct rule *rule, const struct series *series);
struct ruling rule_set_find(const struct rule_set *rules, const struct series *series);
void rule_set_mark(struct profile *profile, const struct rule_set *rules);
/* Whether a rule asks more of the series called `name` than a change of `metric` can tell. */
bool rule_set_asks_beyond(const struct rule_set *rules, const char *name, const char *metric);

#endif
