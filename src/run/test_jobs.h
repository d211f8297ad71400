/*
 * A job with `ctest` is a suite: it stands for one job for each matching test, named
 * `suite[test=NAME]`. Which tests there are is known only after a commit's build, so whoever runs
 * jobs expands it then. The suite itself runs only to report a build or a listing that fails.
 */
#ifndef PERF_RUN_TEST_JOBS_H
#define PERF_RUN_TEST_JOBS_H

#include "run/workspace.h"

/* In a test's stored options: how many tests its suite had at that commit. */
#define TEST_COUNT_OPTION "tests"

bool job_is_suite(const struct job *job);
/* The name of a test's job's test, or NULL for any other job. */
const char *job_test(const struct job *job);
/* Whether that is the job's name, or for a suite the name of one of its tests' jobs. */
bool job_covers(const struct job *job, const char *full_name);
/* Whether the globs select the job, or perhaps some of its tests. A suite keeps the globs. */
bool job_select(struct job *job, const struct strlist *globs);
/* The folder that CTest is asked about, for a job whose commands run in `folder`. */
NEVER_NULL char *job_ctest_folder(const struct job *job, const char *folder);

/* They borrow from their suite. Start from a zeroed list. */
struct test_jobs {
    struct job *items;
    size_t count, capacity;
    size_t unselected_count;
    struct names names; /* private */
};

/* Adds a test's job by its full name, unless it is there or the suite's selection leaves it out. */
void test_jobs_add_named(struct test_jobs *jobs, const struct job *suite, const char *full_name);
/* Builds, and adds the matching tests. Returns 1 if the build or the listing fails. */
int test_jobs_list(struct test_jobs *jobs, const struct job *suite, struct workspaces *workspaces);
/* Adds the tests that have a profile in the catalog, and returns whether that is all of them. */
bool test_jobs_find_stored(struct test_jobs *jobs, const struct job *suite,
                           const struct catalog *catalog, const char *machine);
/* Whether the job has a profile in the catalog, or all its tests have. */
bool job_is_stored(const struct job *job, const struct catalog *catalog, const char *machine);
bool test_jobs_have(const struct test_jobs *jobs, const struct job *job);
void test_jobs_free(struct test_jobs *jobs);

#endif
