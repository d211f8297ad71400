#include "run/collect.h"

#include <inttypes.h>
#include <stdlib.h>

#include "profile/conditions.h"
#include "run/ancestors.h"
#include "run/baseline.h"
#include "run/environment.h"
#include "run/machine.h"
#include "run/measure_lock.h"
#include "run/outside_files.h"
#include "run/rounds.h"
#include "run/test_jobs.h"
#include "run/workspace.h"
#include "store/catalog.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/interrupt.h"
#include "util/text.h"

#define OVERLAY_OPTION "overlay"

/* The overlay is recorded as the tree that it gave, so that mending it retries a failure. */
static int describe_task(struct profile_header *header, struct workspaces *workspaces,
                         const struct job *job, bool with_overlay)
{
    const struct object_id *tree = NULL;
    job_describe(header, job, workspaces->context->machine);
    target_describe(header, workspaces->target);
    if (!with_overlay || !workspaces->context->overlay->count || workspaces->target->place)
        return 0;
    const int result = workspaces_tree(&tree, workspaces);
    strlist_take(&header->options, xformat(OVERLAY_OPTION "=%s", tree->hex));
    return result;
}

static bool same_options(const struct strlist *wanted, const struct strlist *stored,
                         bool with_overlay)
{
    const size_t ignored = (size_t)(!with_overlay && strlist_lookup(stored, OVERLAY_OPTION)) +
                           (strlist_lookup(stored, TEST_COUNT_OPTION) != NULL);
    for (size_t i = 0; i < wanted->count; i++)
        if (!strlist_has(stored, wanted->items[i]))
            return false;
    return wanted->count + ignored == stored->count;
}

/* The samples may be damaged even though the header can be read. */
static bool is_readable(struct store *store, const struct profile *stored)
{
    struct profile whole;
    const bool is_read = store_read(&whole, store, stored->header.id) == 0;
    if (!is_read)
        store_warn_once(store);
    profile_free(&whole);
    return is_read;
}

static int judge_task(struct task *task, struct workspaces *workspaces,
                      const struct catalog *catalog)
{
    const struct profile *stored =
        job_find_stored(catalog, task->job, workspaces->context->machine);
    if (!stored || !*task->target->tree.hex ||
        !text_equal(stored->header.tree, task->target->tree.hex) ||
        !is_readable(workspaces->context->store, stored))
        return 0;
    struct profile_header wanted = {0};
    const bool has_failed = stored->outcome.kind != OUTCOME_OK;
    const int result = describe_task(&wanted, workspaces, task->job, has_failed);
    const bool is_same = same_options(&wanted.options, &stored->header.options, has_failed);
    if (has_failed)
        task->state = is_same ? TASK_FAILED_BEFORE : TASK_TO_DO;
    else
        task->state = is_same ? TASK_STORED : TASK_STORED_OTHERWISE;
    profile_header_free(&wanted);
    return result;
}

/* A suite is stored if all its tests are, each of this tree. */
static int judge_suite(struct task *task, struct workspaces *workspaces,
                       const struct catalog *catalog)
{
    struct test_jobs tests = {0};
    int result = 0;
    bool is_stored =
        test_jobs_find_stored(&tests, task->job, catalog, workspaces->context->machine);
    const bool has_any = tests.count;
    for (size_t i = 0; i < tests.count && is_stored && !result; i++) {
        struct task test = {task->target, &tests.items[i], TASK_TO_DO};
        result = judge_task(&test, workspaces, catalog);
        is_stored = test.state != TASK_TO_DO;
    }
    test_jobs_free(&tests);
    if (is_stored)
        task->state = TASK_STORED;
    return has_any ? result : judge_task(task, workspaces, catalog);
}

int collect_plan(struct task_list *tasks, const struct run_context *context,
                 const struct target *target, const struct job *const *jobs, size_t job_count,
                 bool is_forced)
{
    struct catalog catalog = {0};
    struct workspaces workspaces = {.context = context, .target = target};
    int result = 0;
    if (!is_forced && context->store)
        catalog_read(&catalog, context->store, target->name);
    for (size_t i = 0; i < job_count && !result; i++) {
        struct task *task = ARRAY_PUSH(tasks->items, tasks->count, tasks->capacity);
        *task = (struct task){target, jobs[i], TASK_TO_DO, is_forced};
        result = (job_is_suite(jobs[i]) ? judge_suite : judge_task)(task, &workspaces, &catalog);
    }
    catalog_free(&catalog);
    return result;
}

/* A file that the job itself changes is its output, and no condition. */
static int run_job(struct profile *profile, size_t *round_count, const struct run_context *context,
                   const struct job *job, const char *folder)
{
    char *warning = job_find_unused_library(job, context, folder);
    if (warning)
        profile_warn(profile, "%s", warning);
    free(warning);
    struct measurement measurement;
    if (measurement_begin(&measurement, profile, context, job, folder) < 0)
        return ERROR_FAILED;
    struct strlist before = {0};
    struct strlist after = {0};
    outside_files_digest(&before, job, context, folder);
    const int result = measurement_end(&measurement, rounds_measure(&measurement));
    *round_count = measurement.round_count;
    if (!result && before.count)
        outside_files_digest(&after, job, context, folder);
    for (size_t i = 0; i < after.count; i++)
        if (strlist_has(&before, after.items[i]) &&
            !strlist_has(&profile->header.conditions, after.items[i]))
            strlist_add(&profile->header.conditions, after.items[i]);
    strlist_free(&after);
    strlist_free(&before);
    return result;
}

static int run_timer(struct profile *profile, size_t *round_count, struct workspaces *workspaces,
                     const struct job *job)
{
    const struct workspace *workspace = NULL;
    struct job timer = *job;
    timer.collector = job->collector->timer;
    if (!timer.collector || profile->outcome.kind != OUTCOME_OK)
        return 0;
    const int result = workspaces_prepare(&workspace, workspaces, &timer);
    if (result < 0)
        return result;
    const struct outcome *built = &workspace->outcome;
    outcome_set(&profile->outcome, built->kind, built->reason, built->output);
    return built->kind == OUTCOME_OK
               ? run_job(profile, round_count, workspaces->context, &timer, workspace->folder)
               : 0;
}

static void add_options_condition(struct strlist *conditions, const struct job *job)
{
    struct strlist options = {0};
    options_describe(&options, &job->options);
    char *text = strlist_join(&options, "\n");
    if (options.count)
        strlist_take(conditions,
                     xformat(CONDITION_OPTIONS "=%08" PRIx64, hash_text(HASH_START, text) >> 32));
    free(text);
    strlist_free(&options);
}

static bool has_todays_conditions(const struct profile_header *stored,
                                  struct workspaces *workspaces, const struct job *job)
{
    struct strlist today = {0};
    /* No checkout has this name, so only the files outside of one are found. */
    char *folder = path_join(workspaces->context->state, "checkouts/none");
    bool is_same = workspaces_list_conditions(&today, workspaces, job) == 0;
    environment_add_conditions(&today, job);
    add_options_condition(&today, job);
    outside_files_digest(&today, job, workspaces->context, folder);
    if (strlist_lookup(&stored->conditions, CONDITION_PROCESSOR))
        machine_add_processor(&today);
    is_same = is_same && same_options(&today, &stored->conditions, true);
    free(folder);
    strlist_free(&today);
    return is_same;
}

bool collect_read_current(struct profile *out, struct workspaces *workspaces, const struct job *job)
{
    const struct run_context *context = workspaces->context;
    struct profile_header wanted = {0};
    const bool is_current = ancestors_read_profile(out, context, workspaces->target->name, job) &&
                            describe_task(&wanted, workspaces, job, false) == 0 &&
                            same_options(&wanted.options, &out->header.options, false) &&
                            has_todays_conditions(&out->header, workspaces, job);
    profile_header_free(&wanted);
    return is_current;
}

/* A program outside the checkout may be another build's by now, and the base's would replace it. */
static int prepare_own(const struct workspace **out, struct profile *profile,
                       struct baseline *baseline)
{
    struct workspaces *own = &baseline->all->own;
    const int result = workspaces_prepare(out, own, baseline->job);
    char *reason = result ? NULL : outside_files_find_built(baseline->job, own->context, *out);
    if (!reason)
        return result;
    if (baseline->is_found)
        profile_warn(profile, "it has no pairs, as %s", reason);
    baseline->is_found = false;
    free(reason);
    workspaces_free(own);
    return workspaces_prepare(out, own, baseline->job);
}

static int measure_job(struct profile *profile, struct baselines *baselines, const struct job *job)
{
    struct workspaces *workspaces = &baselines->own;
    struct baseline baseline;
    size_t round_count = 0;
    const struct workspace *workspace = NULL;
    struct profile_header *header = &profile->header;
    int result = describe_task(header, workspaces, job, true);
    if (result < 0)
        return result;
    baseline_find(&baseline, baselines, job);
    if ((result = prepare_own(&workspace, profile, &baseline)) < 0)
        goto done;
    header->compiler = xstrdup(workspace->compiler);
    header->kernel = machine_kernel();
    strlist_add_list(&header->conditions, &workspace->conditions);
    environment_add_conditions(&header->conditions, job);
    add_options_condition(&header->conditions, job);
    const struct outcome *built = &workspace->outcome;
    outcome_set(&profile->outcome, built->kind, built->reason, built->output);
    if (built->kind == OUTCOME_OK &&
        ((result = baseline_watch(&baseline, workspace)) < 0 ||
         (result = run_job(profile, &round_count, workspaces->context, job, workspace->folder)) <
             0 ||
         (result = run_timer(profile, &round_count, workspaces, job)) < 0 ||
         (result = baseline_pair(&baseline, profile, round_count)) < 0))
        goto done;
    environment_hide_values(profile, job);
    header->time_ns = clock_epoch_ns();
done:
    baseline_free(&baseline);
    return result;
}

/* Stores the profile and its postprocessed form together, and leaves the latter in `profile`. */
static int postprocess_and_store(struct profile *profile, struct store *store,
                                 const struct pipeline *pipeline)
{
    struct profile derived = {0};
    bool has_derived = pipeline_affects(pipeline, profile);
    if (has_derived) {
        profile_copy(&derived, profile);
        derived.header.time_ns += 1000; /* the store keeps microseconds */
        has_derived = pipeline_apply(&derived, pipeline) == 0;
        if (!has_derived)
            warn_user("%s is kept as collected: %s", profile->header.job, error_message());
    }
    int result = store ? store_begin(store) : 0;
    if (store && !result) {
        result = store_put(store, profile, NULL);
        if (!result && has_derived)
            result = store_put(store, &derived, profile);
        result = store_end(store, result);
    }
    profile_free(has_derived ? profile : &derived);
    if (has_derived)
        *profile = derived;
    return result;
}

static int run_task(struct baselines *baselines, const struct task *task, collect_observer *observe,
                    void *payload)
{
    const struct run_context *context = baselines->own.context;
    const struct job *job = task->job;
    struct profile profile = {0};
    progress_begin_task(context->progress, "%s %s %s", task->target->label, job->full_name,
                        job->collector->about.name);
    measure_lock_announce(context->state, task->target->name, job->full_name);
    int result = measure_job(&profile, baselines, job);
    progress_end_task(context->progress);
    if (result < 0)
        goto done;
    if (task->suite_size)
        strlist_take(&profile.header.options, xformat(TEST_COUNT_OPTION "=%zu", task->suite_size));
    result = postprocess_and_store(&profile, context->store, job->pipeline);
    if (result == 0)
        result = observe(payload, task, &profile);
done:
    profile_free(&profile);
    return result;
}

static int take_task(struct baselines *baselines, const struct task *task,
                     collect_observer *observe, void *payload)
{
    return task->state == TASK_TO_DO ? run_task(baselines, task, observe, payload)
                                     : observe(payload, task, NULL);
}

/* Returns 1 if the suite itself must run, to report its failure. */
static int find_tests(struct test_jobs *tests, struct workspaces *workspaces,
                      const struct task *task)
{
    const struct run_context *context = workspaces->context;
    if (task->state == TASK_TO_DO)
        return test_jobs_list(tests, task->job, workspaces);
    struct catalog catalog = {0};
    catalog_read(&catalog, context->store, task->target->name);
    test_jobs_find_stored(tests, task->job, &catalog, context->machine);
    catalog_free(&catalog);
    return 0;
}

static int take_suite(struct baselines *baselines, const struct task *task,
                      collect_observer *observe, void *payload)
{
    const struct run_context *context = baselines->own.context;
    struct test_jobs tests = {0};
    struct task_list tasks = {0};
    int result = find_tests(&tests, &baselines->own, task);
    const struct job **jobs = xcalloc(tests.count, sizeof(struct job *));
    for (size_t i = 0; i < tests.count; i++)
        jobs[i] = &tests.items[i];
    if (result > 0)
        result = take_task(baselines, task, observe, payload);
    else if (result == 0 && !tests.count)
        warn_user("%s has no matching test at %s", task->job->full_name, task->target->label);
    else if (result == 0)
        result = collect_plan(&tasks, context, task->target, jobs, tests.count, task->is_forced);
    baselines->job_count += tasks.count;
    for (size_t i = 0; i < tasks.count; i++)
        context->progress->total += tasks.items[i].state == TASK_TO_DO;
    context->progress->total -= tasks.count && task->state == TASK_TO_DO;
    for (size_t i = 0; i < tasks.count && !result && !(result = interrupt_check()); i++) {
        tasks.items[i].suite_size = tests.count + tests.unselected_count;
        result = take_task(baselines, &tasks.items[i], observe, payload);
    }
    free(tasks.items);
    free(jobs);
    test_jobs_free(&tests);
    return result;
}

/* A job's counts go before its timings, since they decide how many pairs those need. */
static int run_target(struct baselines *baselines, const struct task *tasks, size_t count,
                      collect_observer *observe, void *payload)
{
    bool *is_early = xcalloc(count, sizeof(*is_early));
    int result = 0;
    baselines_begin_target(baselines, tasks->target);
    for (size_t i = 1; i < count; i++)
        is_early[i] = tasks[i].state == TASK_TO_DO &&
                      text_equal(tasks[i].job->full_name, tasks[i - 1].job->full_name) &&
                      baselines_expect_counts(baselines, tasks[i].job);
    for (size_t turn = 0; turn < 2 * count && !result; turn++) {
        const struct task *task = &tasks[turn % count];
        if (is_early[turn % count] != (turn < count) || (result = interrupt_check()) < 0)
            continue;
        const bool has_tests =
            job_is_suite(task->job) && (task->state == TASK_TO_DO || task->state == TASK_STORED);
        result = (has_tests ? take_suite : take_task)(baselines, task, observe, payload);
    }
    free(is_early);
    return result;
}

int collect_run(const struct run_context *context, const struct task_list *tasks,
                collect_observer *observe, void *payload)
{
    struct baselines baselines = {.context = context};
    size_t to_do = 0;
    int result = 0;
    for (size_t i = 0; i < tasks->count; i++)
        to_do += tasks->items[i].state == TASK_TO_DO;
    progress_start(context->progress, to_do);
    for (size_t first = 0, end = 0; first < tasks->count && !result; first = end) {
        while (end < tasks->count && tasks->items[end].target == tasks->items[first].target)
            end++;
        baselines.job_count = end - first;
        result = run_target(&baselines, &tasks->items[first], end - first, observe, payload);
    }
    baselines_free(&baselines);
    return result;
}
