/*
 * The configs that the two sides of a check have committed. Today's config says which jobs run. But
 * a change must not be judged by its own edits, so each side is built as its own commit says, and
 * the stricter of their rules holds. What the user has edited and not committed applies to both.
 */
#ifndef PERF_CHECK_SIDE_CONFIGS_H
#define PERF_CHECK_SIDE_CONFIGS_H

#include "check/comparison.h"
#include "run/job.h"
#include "run/pairs.h"
#include "run/run_context.h"

struct committed_config {
    struct config config; /* empty if the commit has none */
    struct job_list jobs;
    bool is_unreadable;
};

struct side_configs {
    struct committed_config sides[SIDES], head;
    struct committed_config fork; /* of the merge base, from which the change's edits count */
    struct job_list jobs;         /* today's, under the stricter rules; they own nothing */
};

struct side_configs_request {
    const struct run_context *context;
    const struct registry *registry;
    const struct job_list *jobs;
    const struct options *gate; /* the command line's, or NULL */
    const struct target *old, *new;
};

void side_configs_load(struct side_configs *out, const struct side_configs_request *request);
void side_configs_free(struct side_configs *configs);

/* How much of a job's definition comes from a side's own commit. */
enum ownership { OWN_BUILD, OWN_EVERYTHING, OWN_NOTHING };

/* Fills `out` with pointers into `today` and the configs, which may be NULL. */
void side_configs_define(struct config_job *out, const struct side_configs *configs,
                         const struct config_job *today, enum side side, enum ownership ownership);

/* Whether a side's own config has the job. `configs` may be NULL. */
bool side_configs_have(const struct side_configs *configs, const struct config_job *today,
                       enum side side);

/* Adds a remark for each selected job that the change drops, or whose rules it loosens. */
void side_configs_remark(struct comparison *out, const struct side_configs *configs,
                         const struct strlist *job_globs);

#endif
