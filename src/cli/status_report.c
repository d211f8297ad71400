#include "cli/status_report.h"

#include <stdlib.h>

#include "run/collect.h"
#include "run/measure_lock.h"
#include "run/queue.h"
#include "run/test_jobs.h"
#include "store/catalog.h"
#include "util/error.h"
#include "util/terminal.h"
#include "util/text.h"
#include "vcs/commit_walk.h"
#include "vcs/hooks.h"
#include "vcs/projects.h"
#include "vcs/touch.h"

enum { LISTED_MAX = 10 };

struct status {
    struct project *project;
    bool use_colour;
    size_t cancelled;
    char *running_commit, *running_job;
    bool has_holder;
    struct measure_lock_holder holder;
    char *trouble;
    enum hook_state hook, merge_hook;
    bool is_listed;         /* among the projects that the hooks measure */
    struct names *touching; /* for each of the config's jobs, the commits that touch its paths */
    struct strlist queued, unapproved, unprofiled; /* commit ids */
    struct profile_list failures;                  /* headers and outcomes */
    struct strlist notices;
    size_t examined;
};

static bool is_due(const struct status *status, const struct config_job *job, const char *commit)
{
    return !job->paths.count ||
           names_has(&status->touching[job - status->project->config.jobs], commit);
}

static void examine_commit(struct status *status, const char *commit)
{
    struct catalog catalog;
    const struct job_list *jobs = &status->project->jobs;
    catalog_read(&catalog, status->project->store, commit);
    bool is_complete = jobs->count > 0 || catalog.count > 0;
    for (size_t i = 0; i < jobs->count; i++)
        if ((jobs->items[i].definition->runs_in_hook || !catalog.count) &&
            is_due(status, jobs->items[i].definition, commit))
            is_complete &= job_is_stored(&jobs->items[i], &catalog, status->project->machine);
    for (size_t i = 0; i < catalog.count; i++) {
        const struct profile *profile = &catalog.items[i].profile;
        bool is_superseded = false; /* by a mended definition of the job */
        for (size_t j = i + 1; j < catalog.count && profile->outcome.kind != OUTCOME_OK; j++)
            is_superseded |=
                catalog.items[j].counts &&
                text_equal(catalog.items[j].profile.header.job, profile->header.job) &&
                text_equal(catalog.items[j].profile.header.collector, profile->header.collector);
        if (catalog.items[i].counts && profile->outcome.kind != OUTCOME_OK && !is_superseded)
            profile_copy(profile_list_add(&status->failures), profile);
    }
    if (!is_complete && !strlist_has(&status->queued, commit) &&
        !strlist_has(&status->unapproved, commit))
        strlist_add(&status->unprofiled, commit);
    status->examined++;
    catalog_free(&catalog);
}

static int examine_commits(struct status *status, int64_t limit)
{
    struct project *project = status->project;
    const struct config *config = &project->config;
    struct commit_step *steps = NULL;
    size_t count = 0;
    size_t capacity = 0;
    struct commit_walk walk;
    int result = commit_walk_start(&walk, &project->repo, &(struct walk_spec){.limit = limit});
    while (result >= 0 && (result = commit_walk_next(&walk)) > 0)
        *ARRAY_PUSH(steps, count, capacity) = (struct commit_step){walk.id};
    commit_walk_end(&walk);
    status->touching = xcalloc(config->job_count, sizeof(*status->touching));
    for (size_t i = 0; i < config->job_count && !result; i++) {
        const struct watched_paths watched = {&project->repo, project->prefix,
                                              &config->jobs[i].paths};
        if (watched.paths->count && touch_find(&status->touching[i], &watched, steps, count) < 0)
            warn_user("'paths' of job '%s': %s", config->jobs[i].name, error_message());
    }
    project_warn_of_unmatched_paths(project);
    for (size_t i = 0; i < count && !result; i++)
        examine_commit(status, steps[i].commit.hex);
    for (size_t i = 0; i < config->job_count; i++)
        names_free(&status->touching[i]);
    free(status->touching);
    free(steps);
    return result;
}

static void take_commits(struct strlist *ids, struct queue *queue)
{
    struct names distinct = {0};
    for (size_t i = 0; i < queue->count; i++)
        names_intern(&distinct, queue->entries[i].commit.hex);
    strlist_add_list(ids, &distinct.list);
    names_free(&distinct);
    queue_free(queue);
}

static int gather(struct status *status, int64_t limit)
{
    struct project *project = status->project;
    struct queue queue;
    queue_read(&queue, project->state);
    take_commits(&status->queued, &queue);
    queue_read_held(&queue, project->state);
    take_commits(&status->unapproved, &queue);
    measure_lock_read_announcement(&status->running_commit, &status->running_job, project->state);
    status->has_holder = measure_lock_find_holder(&status->holder, project->state);
    status->trouble = queue_read_trouble(project->state);

    struct hooks hooks;
    const int result = hooks_inspect(&hooks, &project->repo);
    status->hook = hooks.items[HOOK_POST_COMMIT].state;
    status->merge_hook = hooks.items[HOOK_POST_MERGE].state;
    hooks_free(&hooks);
    status->is_listed = projects_have(&project->repo, project->prefix);
    if (result < 0 || project_open_history(project) < 0 || examine_commits(status, limit) < 0)
        return ERROR_FAILED;
    queue_take_notices(&status->notices, project->state, NOTICE_FOR_STATUS);
    return 0;
}

static void print_json(struct json *json, const struct status *status)
{
    json_open_object(json, NULL);
    json_open_array(json, "running");
    if (status->running_commit) {
        json_open_object(json, NULL);
        json_text(json, "commit", status->running_commit);
        json_text(json, "job", status->running_job);
        json_close_object(json);
    }
    json_close_array(json);
    json_open_array(json, "turn");
    if (status->has_holder) {
        json_open_object(json, NULL);
        json_text(json, "repository", status->holder.repository);
        json_int(json, "pid", status->holder.pid);
        json_text(json, "commit", status->holder.commit);
        json_text(json, "job", status->holder.job);
        json_close_object(json);
    }
    json_close_array(json);
    json_strings(json, "queued", &status->queued);
    json_strings(json, "unapproved", &status->unapproved);
    json_open_array(json, "failed");
    for (size_t i = 0; i < status->failures.count; i++) {
        const struct profile *profile = &status->failures.items[i];
        json_open_object(json, NULL);
        json_text(json, "commit", profile->header.commit);
        json_text(json, "job", profile->header.job);
        json_text(json, "collector", profile->header.collector);
        json_text(json, "outcome", outcome_name(profile->outcome.kind));
        json_text(json, "reason", profile->outcome.reason);
        json_text(json, "output", profile->outcome.output);
        json_close_object(json);
    }
    json_close_array(json);
    json_strings(json, "unprofiled", &status->unprofiled);
    json_int(json, "cancelled", (int64_t)status->cancelled);
    json_bool(json, "hook", status->is_listed && hook_is_active(status->hook));
    json_bool(json, "on_merge", status->is_listed && hook_is_active(status->merge_hook));
    json_text(json, "trouble", status->trouble);
    json_strings(json, "notices", &status->notices);
    json_close_object(json);
}

static void add_commit(struct buffer *out, const struct status *status, const char *id)
{
    struct object_id parsed;
    struct commit commit = {0};
    buffer_add_text(out, "    ");
    terminal_addf(out, status->use_colour, STYLE_YELLOW, "%.*s", SHORT_ID_LENGTH, id);
    if (object_id_parse(&parsed, id) && commit_read(&commit, &status->project->repo, &parsed) == 0)
        terminal_addf(out, false, STYLE_PLAIN, " %s", commit.subject);
    buffer_add_char(out, '\n');
    commit_free(&commit);
}

static void add_commits(struct buffer *out, const struct status *status, const struct strlist *ids)
{
    for (size_t i = 0; i < ids->count && i < LISTED_MAX; i++)
        add_commit(out, status, ids->items[i]);
    if (ids->count > LISTED_MAX)
        buffer_printf(out, "    and %zu more\n", ids->count - LISTED_MAX);
}

/* Only the newest failure gets its output, so that a long breakage stays readable. */
static void add_failures(struct buffer *out, const struct status *status)
{
    buffer_add_text(
        out, "Failed ('perf show REV' has the output, 'perf collect REV --force' tries again):\n");
    for (size_t i = 0; i < status->failures.count; i++) {
        const struct profile *profile = &status->failures.items[i];
        if (!i || !text_equal(profile->header.commit, profile[-1].header.commit))
            add_commit(out, status, profile->header.commit ? profile->header.commit : "");
        terminal_addf(out, status->use_colour, STYLE_RED, "        %s: %s", profile->header.job,
                      profile->outcome.reason);
        buffer_add_char(out, '\n');
        if (!i && profile->outcome.output)
            text_add_clean_lines(out, profile->outcome.output, "        | ");
    }
}

static void add_activity(struct buffer *out, const struct status *status)
{
    if (status->cancelled)
        buffer_printf(out, "Cancelled %zu queued commit%s.\n", status->cancelled,
                      text_plural(status->cancelled));
    if (status->running_commit) {
        terminal_addf(out, false, STYLE_PLAIN, "Running: %s (pid %ld)", status->running_job,
                      (long)status->holder.pid);
        buffer_add_char(out, '\n');
        add_commit(out, status, status->running_commit);
    }
    /* A commit stays in the queue until its last job ends. */
    struct strlist waiting = {0};
    for (size_t i = 0; i < status->queued.count; i++)
        if (!text_equal(status->queued.items[i], status->running_commit))
            strlist_add(&waiting, status->queued.items[i]);
    if (waiting.count) {
        buffer_printf(out, "Queued%s:\n",
                      measure_lock_has_worker(status->project->state)
                          ? ""
                          : " ('perf status --wait' measures them)");
        add_commits(out, status, &waiting);
    } else if (!status->running_commit) {
        buffer_add_text(out, "Nothing is queued or running.\n");
    }
    strlist_free(&waiting);
    if (status->unapproved.count) {
        buffer_add_text(
            out, "Waiting, as the config's commands came from someone else (read " PROJECT_CONFIG
                 ", then run 'perf collect' once):\n");
        add_commits(out, status, &status->unapproved);
    }
    if (status->holder.is_elsewhere) {
        char *holder = measure_lock_holder_text(&status->holder);
        buffer_printf(out, "The turn is with %s.\n", holder);
        free(holder);
    }
    if (status->trouble) {
        buffer_add_text(out, "The background worker had trouble:\n");
        text_add_clean_lines(out, status->trouble, "    ");
    }
}

static void print_text(struct buffer *out, const struct status *status)
{
    add_activity(out, status);
    for (size_t i = 0; i < status->notices.count; i++) {
        terminal_add(out, status->use_colour, STYLE_RED, status->notices.items[i]);
        buffer_add_char(out, '\n');
    }
    if (status->failures.count)
        add_failures(out, status);
    if (status->unprofiled.count) {
        buffer_printf(
            out, "Unprofiled, of the last %zu commit%s ('perf collect REV|RANGE' measures them):\n",
            status->examined, text_plural(status->examined));
        add_commits(out, status, &status->unprofiled);
    }
    if (!project_has_config(status->project))
        buffer_add_text(out,
                        "This repository has no " PROJECT_CONFIG "; start with 'perf init'.\n");
    else if (status->hook == HOOK_ABSENT)
        buffer_add_text(out, "The hook is not installed, so new commits are not measured; 'perf "
                             "init' installs it.\n");
    else if (!status->is_listed)
        buffer_add_text(out, "The hook does not know of this project, so new commits are not "
                             "measured; run 'perf init' here.\n");
}

int status_report(struct output *output, struct project *project, int64_t limit, size_t cancelled)
{
    struct status status = {
        .project = project, .use_colour = output_wants_colour(output), .cancelled = cancelled};
    const int result = gather(&status, limit);
    if (!result && output->is_json)
        print_json(&output->json, &status);
    else if (!result)
        print_text(&output->text, &status);
    free(status.running_commit);
    free(status.running_job);
    measure_lock_holder_free(&status.holder);
    free(status.trouble);
    strlist_free(&status.notices);
    strlist_free(&status.queued);
    strlist_free(&status.unapproved);
    strlist_free(&status.unprofiled);
    profile_list_free(&status.failures);
    return result;
}
