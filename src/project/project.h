/*
 * What a command works on: the repository, the folder in it that holds .perf, its config and its
 * store. project_find comes first, and the other parts are loaded by those who need them.
 */
#ifndef PERF_PROJECT_PROJECT_H
#define PERF_PROJECT_PROJECT_H

#include "history/history.h"
#include "run/job.h"
#include "run/run_context.h"
#include "store/place.h"

struct project {
    const struct registry *registry;
    struct repo repo;
    char *here;   /* where the command was given */
    char *root;   /* the nearest folder upwards with a config, or else the top of the tree */
    char *prefix; /* `root` relative to the top */
    char *state;  /* see run_context.h */
    struct store_place store_place;
    const char *store_path; /* one of those in `store_place` */
    char *machine;

    struct config config;
    struct job_list jobs;
    struct store *store;
    struct history history;
    struct progress progress;
};

/* Starts from the current folder. Free `out` whatever the result. */
__attribute__((nonnull)) int project_find(struct project *out, const struct registry *registry);
int project_find_from(struct project *out, const struct registry *registry, const char *folder);
/* The least that a hook needs, as quickly as can be: it leaves out the machine. */
int project_find_in_hook(struct project *out);
/* Turns to the project in `root`, a folder of the same working tree. Nothing may be loaded yet. */
void project_set_root(struct project *project, const char *root);
bool project_has_config(const struct project *project);
/* Fails if the config is only missing because a sparse checkout leaves it out. */
int project_check_not_left_out(const struct project *project);
int project_load_config(struct project *project);
/* The same from a copy of the file, unless `copy` is NULL. */
int project_load_config_copy(struct project *project, const char *copy);
int project_open_store(struct project *project);
/* A store that nothing has read yet, for the caller to close. */
struct store *project_new_store(struct project *project);
/* For reading: opens the store, and uses the config's postprocessors if there is a sound one. */
int project_open_history(struct project *project);
/* Before writing to the store: opens it, and makes its folder. */
int project_prepare_store(struct project *project);
void project_free(struct project *project);

/* Refuses a glob that matches neither a job nor one of `other_jobs`, which may be NULL. */
int project_check_job_globs(const struct project *project, const struct strlist *globs,
                            const struct strlist *other_jobs);
/* The jobs that the globs select. The caller frees the array. */
NEVER_NULL const struct job **project_select_jobs(size_t *count, const struct project *project,
                                                  const struct strlist *globs);
/* A misspelling in a job's `paths:` would skip every commit without a word. */
void project_warn_of_unmatched_paths(struct project *project);

/* It points into the project. */
struct run_context project_run_context(struct project *project);
/* `path` as the user would type it from where the command was given. */
char *project_show_path(const struct project *project, const char *path);

/* Starts the background worker, unless it runs already. */
int project_start_worker(const struct project *project);

#endif
