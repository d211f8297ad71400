#include "run/test_jobs.h"

#include <stdlib.h>

#include "config/template.h"
#include "run/ctest.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

const char *job_test(const struct job *job)
{
    return job->definition->ctest_folder ? strlist_lookup(&job->variables, CONFIG_TEST_VARIABLE)
                                         : NULL;
}

bool job_is_suite(const struct job *job)
{
    return job->definition->ctest_folder && !job_test(job);
}

/* What stands before the test's name in its job's. */
static char *prefix_of(const struct job *suite)
{
    const int length = (int)strlen(suite->full_name);
    return suite->variables.count
               ? xformat("%.*s," CONFIG_TEST_VARIABLE "=", length - 1, suite->full_name)
               : xformat("%s[" CONFIG_TEST_VARIABLE "=", suite->full_name);
}

static char *test_in_name(const struct job *suite, const char *full_name)
{
    char *prefix = prefix_of(suite);
    const char *rest = text_after(full_name, prefix);
    free(prefix);
    return rest && text_ends_with(rest, "]") ? xstrndup(rest, strlen(rest) - 1) : NULL;
}

bool job_covers(const struct job *job, const char *full_name)
{
    char *test = job_is_suite(job) ? test_in_name(job, full_name) : NULL;
    const bool covers = test || text_equal(job->full_name, full_name);
    free(test);
    return covers;
}

bool job_select(struct job *job, const struct strlist *globs)
{
    bool is_selected = job_is_selected(globs, job->full_name);
    job->selection = is_selected ? NULL : globs;
    for (size_t i = 0; job_is_suite(job) && !is_selected && i < globs->count; i++) {
        char *name = xstrndup(globs->items[i], strcspn(globs->items[i], "["));
        is_selected = globs->items[i][strlen(name)] && text_matches(name, job->definition->name);
        free(name);
    }
    return is_selected;
}

char *job_ctest_folder(const struct job *job, const char *folder)
{
    char *name = template_expand(job->definition->ctest_folder, &job->variables);
    char *path = path_join(folder, name);
    free(name);
    return path;
}

static struct job make_job(const struct job *suite, const char *test)
{
    struct job job = *suite;
    char *prefix = prefix_of(suite);
    job.full_name = xformat("%s%s]", prefix, test);
    job.variables = (struct strlist){0};
    strlist_add_list(&job.variables, &suite->variables);
    strlist_take(&job.variables, xformat(CONFIG_TEST_VARIABLE "=%s", test));
    free(prefix);
    return job;
}

static void free_job(struct job *job)
{
    free(job->full_name);
    strlist_free(&job->variables);
}

/* Adds the job of one test, unless it is there or the suite's selection leaves it out. */
static void add_test(struct test_jobs *jobs, const struct job *suite, const char *test)
{
    if (names_has(&jobs->names, test))
        return;
    names_intern(&jobs->names, test);
    struct job job = make_job(suite, test);
    if (job_is_selected(suite->selection, job.full_name)) {
        *ARRAY_PUSH(jobs->items, jobs->count, jobs->capacity) = job;
        return;
    }
    jobs->unselected_count++;
    free_job(&job);
}

void test_jobs_add_named(struct test_jobs *jobs, const struct job *suite, const char *full_name)
{
    char *test = test_in_name(suite, full_name);
    if (test)
        add_test(jobs, suite, test);
    free(test);
}

int test_jobs_list(struct test_jobs *jobs, const struct job *suite, struct workspaces *workspaces)
{
    const struct workspace *workspace = NULL;
    struct ctest_list list;
    int result = workspaces_prepare(&workspace, workspaces, suite);
    if (result < 0 || workspace->outcome.kind != OUTCOME_OK)
        return result < 0 ? result : 1;
    char *folder = job_ctest_folder(suite, workspace->folder);
    result = ctest_list_read(&list, folder) < 0;
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].is_measurable &&
            strlist_selects(&suite->definition->ctest_tests, list.items[i].name))
            add_test(jobs, suite, list.items[i].name);
    ctest_list_free(&list);
    free(folder);
    return result;
}

bool test_jobs_find_stored(struct test_jobs *jobs, const struct job *suite,
                           const struct catalog *catalog, const char *machine)
{
    struct names found = {0};
    int64_t most = 0;
    for (size_t i = 0; i < catalog->count; i++) {
        const struct profile_header *header = &catalog->items[i].profile.header;
        const char *count_text = strlist_lookup(&header->options, TEST_COUNT_OPTION);
        char *test = count_text ? test_in_name(suite, header->job) : NULL;
        int64_t count = 0;
        if (!test)
            continue;
        struct job job = make_job(suite, test);
        if (job_find_stored(catalog, &job, machine) == &catalog->items[i].profile &&
            number_parse_int(&count, count_text)) {
            names_intern(&found, test);
            most = count > most ? count : most;
            if (strlist_selects(&suite->definition->ctest_tests, test))
                add_test(jobs, suite, test);
        }
        free_job(&job);
        free(test);
    }
    const bool is_whole = jobs->count && (int64_t)found.list.count >= most;
    names_free(&found);
    return is_whole;
}

bool job_is_stored(const struct job *job, const struct catalog *catalog, const char *machine)
{
    struct test_jobs tests = {0};
    const bool is_stored =
        job_find_stored(catalog, job, machine) ||
        (job_is_suite(job) && test_jobs_find_stored(&tests, job, catalog, machine));
    test_jobs_free(&tests);
    return is_stored;
}

bool test_jobs_have(const struct test_jobs *jobs, const struct job *job)
{
    return names_has(&jobs->names, job_test(job));
}

void test_jobs_free(struct test_jobs *jobs)
{
    for (size_t i = 0; i < jobs->count; i++)
        free_job(&jobs->items[i]);
    free(jobs->items);
    names_free(&jobs->names);
    *jobs = (struct test_jobs){0};
}
