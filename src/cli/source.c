#include "cli/source.h"

#include <ctype.h>
#include <stdlib.h>

#include "cli/source_file.h"
#include "run/queue.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/touch.h"

int source_init(struct source *out, struct project *project, const struct object_id *id)
{
    *out = (struct source){.label = *id->hex ? xstrndup(id->hex, SHORT_ID_LENGTH)
                                             : xstrdup(PROFILE_WORK)};
    out->word = out->label;
    out->project = project;
    return *id->hex ? commit_read(&out->commit, &project->repo, id) : 0;
}

const char *source_stored_name(const struct source *source)
{
    return *source->commit.id.hex ? source->commit.id.hex : PROFILE_WORK;
}

static bool is_queued(const struct project *project, const struct source *source)
{
    struct queue queue;
    bool found = false;
    queue_read(&queue, project->state);
    for (size_t i = 0; i < queue.count; i++)
        found |= text_equal(queue.entries[i].commit.hex, source->commit.id.hex);
    queue_free(&queue);
    return found;
}

static void list_stored_jobs(struct strlist *jobs, const struct project *project,
                             const char *commit)
{
    struct profile_list all = {0};
    history_load(&all, &project->history, commit, HISTORY_COLLECTED, NULL);
    for (size_t i = 0; i < all.count; i++)
        if (!strlist_has(jobs, all.items[i].header.job))
            strlist_add(jobs, all.items[i].header.job);
    profile_list_free(&all);
}

/* Whether a plain `perf collect` would skip all of these jobs for their paths. */
static bool is_untouched(struct project *project, const struct object_id *commit,
                         const struct strlist *job_globs)
{
    size_t count;
    const struct job **jobs =
        project_select_jobs(&count, project, job_globs ? job_globs : &(struct strlist){0});
    bool is_skipped = count && *commit->hex;
    for (size_t i = 0; i < count && is_skipped; i++) {
        const struct watched_paths watched = {&project->repo, project->prefix,
                                              &jobs[i]->definition->paths};
        struct names touching = {0};
        is_skipped = watched.paths->count &&
                     touch_find(&touching, &watched, &(struct commit_step){*commit}, 1) == 0 &&
                     !names_has(&touching, commit->hex);
        names_free(&touching);
    }
    free(jobs);
    return is_skipped;
}

static int explain_absence(const struct source *source, struct project *project,
                           const struct strlist *job_globs)
{
    struct buffer text = {0};
    struct strlist jobs = {0};
    list_stored_jobs(&jobs, project, source_stored_name(source));
    buffer_add_text(&text, source->word);
    if (!text_after(source->word, source->label))
        buffer_printf(&text, " (%s)", source->label);
    const bool is_waiting = is_queued(project, source);
    buffer_add_text(&text, is_waiting ? " is queued, and has no profile yet" : " has no profile");
    if (jobs.count && job_globs && job_globs->count) {
        char *names = strlist_join(&jobs, ", ");
        buffer_printf(&text, " of a job %s, only of %s", strlist_quote_choices(job_globs).text,
                      names);
        free(names);
    }
    if (is_waiting) {
        buffer_add_text(&text, "; to wait for it, run: perf status --wait");
    } else {
        if (is_untouched(project, &source->commit.id, job_globs))
            buffer_add_text(&text, ", and touches none of the config's paths; to make one anyway, "
                                   "run: perf collect --force ");
        else
            buffer_printf(&text, "; to make one, run%s: perf collect ",
                          project_has_config(project) ? "" : " 'perf init', and then");
        /* A shell leaves HEAD~3 and HEAD^ alone. */
        if (strpbrk(source->word, " '\"$\\*?{}!;&|<>()`"))
            text_add_shell_quoted(&text, source->word);
        else
            buffer_add_text(&text, source->word);
    }
    strlist_free(&jobs);
    list_stored_jobs(&jobs, project, PROFILE_WORK);
    if (jobs.count && text_equal(source->word, "HEAD"))
        buffer_add_text(&text, "\nYour uncommitted work has one: name WORK in place of HEAD");
    error_record("%s", text.data);
    strlist_free(&jobs);
    buffer_free(&text);
    return ERROR_FAILED;
}

static int load_revision(struct source *out, struct project *project,
                         const struct source_request *request)
{
    struct object_id id = {""};
    int result = 0;
    if (!project->store &&
        (project_find(project, &plugin_registry) < 0 || project_open_history(project) < 0))
        return ERROR_FAILED;
    if (!text_equal(request->word, PROFILE_WORK))
        result = repo_resolve(&id, &project->repo, request->word);
    if (result == 0)
        result = source_init(out, project, &id);
    if (result < 0)
        return result;
    out->word = request->word;
    if (history_load(&out->profiles, &project->history, source_stored_name(out), request->form,
                     request->job_globs) < 0)
        return ERROR_FAILED;
    return out->profiles.count ? 0 : explain_absence(out, project, request->job_globs);
}

static bool is_revision(const char *word)
{
    struct repo repo = {0};
    struct object_id id;
    const bool found = repo_discover(&repo, ".") == 0 &&
                       (text_equal(word, PROFILE_WORK) || repo_resolve(&id, &repo, word) == 0);
    repo_free(&repo);
    return found;
}

/* No revision starts like this. */
static bool is_plainly_path(const char *word)
{
    return text_equal(word, "-") || *word == '/' || text_after(word, "./") ||
           text_after(word, "../");
}

/* data.csv and out/data do, where out is a folder; v1.2, a..b and origin/main do not. */
static bool looks_like_path(const char *word)
{
    const char *dot = strrchr(path_base(word), '.');
    char *folder = path_parent(word);
    const bool is_in_folder = strchr(word, '/') && file_is_folder(folder);
    free(folder);
    return is_in_folder || (dot && isalpha((unsigned char)dot[1]) && !strstr(word, ".."));
}

int source_names_file(bool *out, const char *word)
{
    const bool exists = file_exists(word);
    *out = is_plainly_path(word);
    if (*out || (!exists && !looks_like_path(word)))
        return 0;
    *out = !is_revision(word);
    if (*out || !exists || file_is_folder(word))
        return 0;
    return error_set("'%s' is both a file and a revision; write ./%s for the file, or %s for the "
                     "revision",
                     word, word,
                     text_equal(word, PROFILE_WORK) ? "it from another folder"
                                                    : "it with ^0 after it");
}

static int keep_matching_jobs(struct source *source, const struct strlist *globs)
{
    struct profile_list *profiles = &source->profiles;
    struct strlist others = {0};
    size_t kept = 0;
    for (size_t i = 0; i < profiles->count; i++) {
        if (job_is_selected(globs, profiles->items[i].header.job)) {
            profiles->items[kept++] = profiles->items[i];
        } else {
            strlist_add(&others, profiles->items[i].header.job);
            profile_free(&profiles->items[i]);
        }
    }
    profiles->count = kept;
    char *names = strlist_join(&others, ", ");
    const int result = kept ? 0
                            : error_set("%s has no job %s, only %s; --series chooses within a job",
                                        source->label, strlist_quote_choices(globs).text, names);
    free(names);
    strlist_free(&others);
    return result;
}

static int load_file(struct source *out, const struct source_request *request)
{
    const char *path = request->word;
    *out = (struct source){.word = path,
                           .is_file = true,
                           .label = xstrdup(text_equal(path, "-") ? "stdin" : path_base(path))};
    if (format_read_file(&out->profiles, path, request->file) < 0)
        return ERROR_FAILED;
    const bool is_kept = !request->job_globs || !request->job_globs->count ||
                         (request->keeps_lone_job && out->profiles.count == 1);
    if (!is_kept && keep_matching_jobs(out, request->job_globs) < 0)
        return ERROR_FAILED;
    struct pipeline pipeline = {0};
    int result = 0;
    if (request->form != HISTORY_COLLECTED && !request->skips_pipeline)
        pipeline_init_default(&pipeline, &plugin_registry);
    for (size_t i = 0; i < out->profiles.count && !result; i++) {
        struct profile *profile = &out->profiles.items[i];
        for (size_t j = 0; request->prints_warnings && j < profile->warnings.count; j++)
            warn_user("%s", profile->warnings.items[j]);
        if (!profile->header.postprocessors.count) /* an export has been through its own */
            result = pipeline_apply(profile, &pipeline);
    }
    pipeline_free(&pipeline);
    return result;
}

int source_load(struct source *out, struct project *project, const struct source_request *request)
{
    bool is_file = false;
    *out = (struct source){0};
    if (request->file && source_names_file(&is_file, request->word) < 0)
        return ERROR_FAILED;
    return is_file ? load_file(out, request) : load_revision(out, project, request);
}

void source_free(struct source *source)
{
    free(source->label);
    commit_free(&source->commit);
    profile_list_free(&source->profiles);
    *source = (struct source){0};
}

struct view_source source_as_view(const struct source *source)
{
    return (struct view_source){
        .label = source->label,
        .commit = *source->commit.id.hex ? source->commit.id.hex : NULL,
        .subject = source->commit.subject,
        .author = source->commit.author,
        .time = source->commit.author_time,
        .profiles = source->profiles.items,
        .profile_count = source->profiles.count,
        .read_file = source->project ? source_read_file : NULL,
        .owner = source,
    };
}

int source_suggest_plugin(const struct invocation *invocation, const char *word)
{
    const enum plugin_kind kind = invocation->command->plugin->kind;
    struct strlist names = {0};
    plugin_list_names(&names, &plugin_registry, kind);
    const char *nearest =
        invocation->names_plugin ? NULL : text_nearest(word, strlist_array(&names));
    if (nearest)
        error_record("%s; did you mean the %s '%s'?", error_message(), plugin_kind_name(kind),
                     nearest);
    strlist_free(&names);
    return ERROR_FAILED;
}
