/*
 * usage: site_bench STORE JOBS <COMMITS
 *
 * Stores, in one write, a profile of each job for each commit id on stdin:
 * wall time and memory at 8 sizes with 5 runs each, and the form with fitted models.
 */
#include <git2.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/command.h"
#include "plugin/postprocessor.h"
#include "store/store.h"
#include "util/error.h"
#include "util/number.h"
#include "util/random.h"

enum { SIZES = 8, RUNS = 5, COMMITS_PER_STEP = 97 };

static void add_samples(struct series *series, double cost, struct random *random)
{
    for (int i = 0; i < SIZES * RUNS; i++) {
        const double size = 1000 << (i / RUNS);
        series_add_sized(series, size,
                         (double)(int64_t)(cost * size * (1 + random_unit(random) / 25)));
    }
}

static int put_job(struct store *store, const struct pipeline *pipeline, const char *commit,
                   int64_t number, int64_t job)
{
    struct random random = {(uint64_t)(number * 1000 + job)};
    const int64_t steps = (number + job * 10) / COMMITS_PER_STEP;
    struct profile collected = {.header = {.commit = xstrdup(commit),
                                           .job = xformat("job%d", (int)job),
                                           .command = xstrdup("./work $size"),
                                           .collector = xstrdup("time"),
                                           .machine = xstrdup("bench"),
                                           .commit_time = 1700000000 + number,
                                           .time_ns = number}};
    const char *name = collected.header.job;
    add_samples(profile_series(&collected, name, "wall", "ns"),
                100 + (double)(steps % 2 * job * 20), &random);
    add_samples(profile_series(&collected, name, "rss", "B"), 64, &random);
    struct profile fitted = {0};
    int result = store_put(store, &collected, NULL);
    profile_copy(&fitted, &collected);
    result = result ? result : pipeline_apply(&fitted, pipeline);
    result = result ? result : store_put(store, &fitted, &collected);
    profile_free(&fitted);
    profile_free(&collected);
    return result;
}

static int put_commits(struct store *store, int64_t jobs)
{
    struct pipeline pipeline = {0};
    pipeline_init_default(&pipeline, &plugin_registry);
    char commit[64];
    int result = 0;
    for (int64_t number = 0; !result && scanf("%63s", commit) == 1; number++)
        for (int64_t job = 0; job < jobs && !result; job++)
            result = put_job(store, &pipeline, commit, number, job);
    pipeline_free(&pipeline);
    return result;
}

int main(int argc, char **argv)
{
    int64_t jobs = 0;
    if (argc != 3 || !number_parse_int(&jobs, argv[2])) {
        fputs("usage: site_bench STORE JOBS <COMMITS\n", stderr);
        return 2;
    }
    struct store *store = NULL;
    int result = store_open(&store, argv[1], "main");
    result = result ? result : store_begin(store);
    git_libgit2_opts(GIT_OPT_ENABLE_FSYNC_GITDIR, 0); /* syncing each object takes minutes */
    result = result ? result : store_end(store, put_commits(store, jobs));
    if (result)
        fprintf(stderr, "site_bench: %s\n", error_message());
    store_close(store);
    return result ? 2 : 0;
}
