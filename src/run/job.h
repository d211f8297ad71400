/* Jobs: the config's matrix expanded into one for each combination of variables and collector. */
#ifndef PERF_RUN_JOB_H
#define PERF_RUN_JOB_H

#include "config/config.h"
#include "plugin/collector.h"
#include "plugin/postprocessor.h"
#include "policy/rule.h"
#include "policy/stricter.h"
#include "store/catalog.h"

#define JOB_DEFAULT_TIMEOUT_NS (INT64_C(600) * 1000000000)

struct job {
    const struct config_job *definition;
    const struct pipeline *pipeline;
    const struct rule_set *rules;
    const struct job *former;        /* the old side's, where its rules hold as well; or NULL */
    const struct strlist *selection; /* globs for the jobs of a suite's tests; or NULL */
    char *full_name;                 /* sort[binary=quick] */
    struct strlist variables;        /* NAME=VALUE, without size */
    const struct collector *collector;
    char *origin;           /* the config's file and line that name the collector; or NULL */
    struct options options; /* the collector's */
    struct options repeat;  /* struct repeat_settings */
    struct options gate;    /* struct gate_settings */
};

/* It points into the config, which must outlive it. */
struct job_list {
    struct job *items;
    size_t count, capacity;
    struct pipeline *pipelines; /* one for each of the config's jobs */
    struct rule_set *rule_sets; /* likewise */
    size_t pipeline_count;
};

/* Also checks the plug-ins' names and options. Free `out` whatever the result. */
int job_list_expand(struct job_list *out, const struct config *config,
                    const struct registry *registry);
void job_list_free(struct job_list *list);
/* For after the command line has overridden the collector's options. */
int job_check_options(const struct job *job);

/* The same job under a collector that the config does not give it. job_return frees it. */
void job_borrow(struct job *out, const struct job *job, const struct plugin *collector);
void job_return(struct job *job);

/* Adds the job's variables at one size (NULL for none), with `root` and its env. */
void job_list_variables(struct strlist *out, const struct job *job, const char *root,
                        const int64_t *size);
/* Adds its env, with the variables put in. */
void job_list_env(struct strlist *out, const struct job *job, const char *root,
                  const int64_t *size);
int64_t job_timeout_ns(const struct job *job);

/* The job's gate settings under `overrides`. Either may be NULL. Free `out` afterwards. */
void job_gate(struct options *out, const struct job *job, const struct options *overrides);
/* How a job that has a `former` would judge a series, and how that one would. */
void job_find_strictness(struct strictness *old, struct strictness *new, const struct job *job,
                         const struct series *series);
/* Marks a profile's series with the job's rules. */
void job_mark(struct profile *profile, const struct job *job);
/* The first job that covers this full name (see test_jobs.h), or NULL. `list` may be NULL. */
const struct job *job_list_find(const struct job_list *list, const char *full_name);

/* How its collector would measure it here. The name is NULL for a collector that has one way. */
struct method job_method(const struct job *job);
/* Fills in the key and the options; `header` must be empty. */
void job_describe(struct profile_header *header, const struct job *job, const char *machine);
uint64_t job_key(const struct job *job, const char *machine);
/* The same for a run that turned to the fallback of its method; equal to the other if there is
 * none. */
uint64_t job_fallback_key(const struct job *job, const char *machine);

/* The header of the profile that counts for the job, or NULL. */
const struct profile *job_find_stored(const struct catalog *catalog, const struct job *job,
                                      const char *machine);

#endif
