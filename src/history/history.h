/*
 * A commit's profiles as commands see them: one for each job, collector and machine, with the
 * postprocessors of today's config applied, and marked with its rules, so that changing those
 * changes the whole history alike.
 */
#ifndef PERF_HISTORY_HISTORY_H
#define PERF_HISTORY_HISTORY_H

#include "plugin/postprocessor.h"
#include "policy/rule.h"
#include "store/store.h"

/* It owns nothing. A job that it does not list keeps the postprocessing that it was stored with. */
struct history {
    struct store *store;
    struct strlist job_names;         /* without variables */
    const struct pipeline *pipelines; /* one for each of job_names */
    const struct rule_set *rule_sets; /* likewise; or NULL */
    const struct config *config;      /* for its jobs' former names; or NULL */
    const struct repo *repo;          /* for the rules that name a tag; or NULL */
    struct names configured;          /* see profile/one_off.h */
    bool hides_private;               /* leaves out the one-offs that a push keeps back */
};

/* The pipeline that the config gives a job, or NULL. */
const struct pipeline *history_pipeline(const struct history *history, const char *full_name);

/* Likewise, its rules. */
const struct rule_set *history_rules(const struct history *history, const char *full_name);

/* Changes when the postprocessors of any job do. */
uint64_t history_hash_pipelines(uint64_t hash, const struct history *history);

enum history_form {
    HISTORY_COLLECTED,  /* before any postprocessor */
    HISTORY_CONFIGURED, /* what log and check read */
    HISTORY_NEWEST,     /* the latest trial of `perf postprocess`, or else the configured one */
};

/*
 * Adds the profiles in the order of their names. `job_globs` may be NULL. A damaged profile is left
 * out with a warning; the result is then the number of those.
 */
int history_load(struct profile_list *out, const struct history *history, const char *commit,
                 enum history_form form, const struct strlist *job_globs);

#endif
