/*
 * The profile: one job, measured by one collector, at one commit, on one machine.
 *
 * It owns everything that it points to. Start from `struct profile profile = {0};` and end with
 * profile_free. A string that is unknown is NULL.
 */
#ifndef PERF_PROFILE_PROFILE_H
#define PERF_PROFILE_PROFILE_H

#include "profile/call_log.h"
#include "profile/cases.h"
#include "profile/line_table.h"
#include "profile/series.h"
#include "profile/simulation.h"
#include "profile/task_graph.h"
#include "util/buffer.h"
#include "util/names.h"

/* What stands for the commit in a profile of uncommitted work. */
#define PROFILE_WORK "WORK"
/* It times whole commands, and is the one that labels need not name. */
#define PROFILE_DEFAULT_COLLECTOR "time"

enum outcome_kind {
    OUTCOME_OK,
    OUTCOME_BUILD_FAILED,
    OUTCOME_FAILED, /* a non-zero exit, a failed setup, or nothing to collect */
    OUTCOME_SIGNAL,
    OUTCOME_TIMEOUT,
};

/* How measuring ended. A profile that failed at one size still holds the smaller sizes. */
struct outcome {
    enum outcome_kind kind;
    char *reason; /* "exited with 3 at size 4000" */
    char *output; /* the last lines that the command printed */
};

struct profile_header {
    char *id;     /* set by the store */
    char *parent; /* the id of the profile that this one was postprocessed from */
    char *commit; /* a full id, or PROFILE_WORK */
    char *tree;
    int64_t commit_time; /* the committer's, in seconds since 1970; or 0 */
    int64_t time_ns;     /* when it was made, since 1970 */

    /* The key: profiles that agree in these are comparable. Commands still hold $size. */
    char *job; /* the full name: sort[binary=quick] */
    char *command;
    char *build;
    struct strlist env; /* NAME=VALUE */
    char *input;
    char *setup;
    char *collector;
    char *method; /* of a collector that has several; or NULL */
    char *machine;

    struct strlist variables; /* NAME=VALUE, as in the job's full name */
    struct strlist options;   /* NAME=VALUE: the collector's, the sizes and the timeout */
    char *compiler;
    char *kernel;
    /* NAME=DIGEST of what shapes the result but is in neither the key nor the commit. */
    struct strlist conditions;
    bool is_one_off; /* a command from the command line that the user gave no name */

    struct strlist postprocessors; /* those applied since collection, with their options */
    bool is_trial;                 /* made by `perf postprocess`, and so left out of the history */
};

struct profile {
    struct profile_header header;
    struct outcome outcome;
    struct strlist warnings; /* what a reader of these numbers should know */
    /* Benchmarks that reported an error although the program succeeded, as their tool names them.
     */
    struct strlist failed_cases;

    struct series *series;
    size_t series_count, series_capacity;
    struct names series_index, alias_index; /* these are private to profile.c */
    size_t *alias_places;
    size_t alias_capacity;

    struct call_tree tree;   /* may be empty */
    struct line_table lines; /* may be empty */
    struct call_log calls;   /* all of the tree's, or none */
    struct case_list cases;  /* none, unless the command is a benchmark program */

    struct task_graph *graph; /* of one run at the largest size; or NULL */
    struct simulation simulation;
};

struct profile_list {
    struct profile *items;
    size_t count, capacity;
};

/*
 * The series with this name, metric and unit, which is added if it is new. The pointer holds until
 * the next series is added or removed. Change those three fields only before profile_reindex.
 * A NULL unit is an empty one.
 */
NEVER_NULL struct series *profile_series(struct profile *profile, const char *name,
                                         const char *metric, const char *unit);
/* The same for a declared metric, whose traits the series takes. */
NEVER_NULL struct series *profile_metric_series(struct profile *profile, const char *name,
                                                const struct metric *metric);
/* The series with the name and unit of `series`, but this metric; or NULL. */
const struct series *profile_find_sibling(const struct profile *profile,
                                          const struct series *series, const char *metric);
/* Gives one of its series an alias, which no other of that metric and unit may have. */
void profile_set_alias(struct profile *profile, struct series *series, const char *alias);
/* The series that measures the same thing as `like`, by name or else by alias; or NULL. */
const struct series *profile_find_series(const struct profile *profile, const struct series *like);
/* Drops the series that have no samples, and takes note of renamed ones. */
void profile_reindex(struct profile *profile);
bool profile_has_samples(const struct profile *profile);
bool profile_has_sizes(const struct profile *profile);
/* Whether all its series are metrics of one thing. */
bool profile_has_one_name(const struct profile *profile);

/* Adds a warning, unless the profile already has that one. */
void profile_warn(struct profile *profile, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds the warnings and the failed cases of `other` that the profile lacks. */
void profile_merge_remarks(struct profile *profile, const struct profile *other);
/* The warning that says why one of `failed_cases` failed, or NULL. It starts with 'NAME' failed. */
const char *profile_explain_failed_case(const struct profile *profile, const char *name);

uint64_t profile_key(const struct profile_header *header);
/* Whether `glob` matches the job's name or its full name. NULL matches every job. */
bool job_name_matches(const char *glob, const char *full_name);
/* Whether one of the globs does. NULL, or no glob at all, selects every job. */
bool job_is_selected(const struct strlist *globs, const char *full_name);

void profile_header_copy(struct profile_header *out, const struct profile_header *header);
void profile_header_free(struct profile_header *header);
void profile_copy(struct profile *out, const struct profile *profile);
void profile_free(struct profile *profile);

/* Adds an empty profile, whose address holds until the next one is added. */
NEVER_NULL struct profile *profile_list_add(struct profile_list *list);
void profile_list_free(struct profile_list *list);

/* "ok", "build-failed", "failed", "signal" or "timeout". */
const char *outcome_name(enum outcome_kind kind);
bool outcome_parse(enum outcome_kind *kind, const char *name);
void outcome_set(struct outcome *outcome, enum outcome_kind kind, const char *reason,
                 const char *output);
void outcome_clear(struct outcome *outcome);

#endif
