#include "cli/source.h"

#include <stdlib.h>

#include "run/queue.h"
#include "util/error.h"
#include "util/text.h"

int source_init(struct source *out, struct project *project, const struct object_id *id)
{
    *out = (struct source){.label = *id->hex ? xstrndup(id->hex, SHORT_ID_LENGTH)
                                             : xstrdup(PROFILE_WORK)};
    out->word = out->label;
    return *id->hex ? commit_read(&out->commit, &project->repo, id) : 0;
}

static const char *stored_name(const struct source *source)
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

static int explain_absence(const struct source *source, const struct project *project,
                           const char *job_glob)
{
    struct buffer text = {0};
    struct strlist jobs = {0};
    list_stored_jobs(&jobs, project, stored_name(source));
    buffer_add_text(&text, source->word);
    if (!text_after(source->word, source->label))
        buffer_printf(&text, " (%s)", source->label);
    buffer_add_text(&text, " has no profile");
    if (jobs.count && job_glob) {
        char *names = strlist_join(&jobs, ", ");
        buffer_printf(&text, " of a job '%s', only of %s", job_glob, names);
        free(names);
    }
    if (is_queued(project, source)) {
        buffer_add_text(&text, " yet, but is queued; to wait for it, run: perf status --wait");
    } else {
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

int source_load(struct source *out, struct project *project, const struct source_request *request)
{
    struct object_id id = {""};
    int result = 0;
    *out = (struct source){0};
    if (!project->store && (project_find(project, NULL) < 0 || project_open_history(project) < 0))
        return ERROR_FAILED;
    if (!text_equal(request->word, PROFILE_WORK))
        result = repo_resolve(&id, &project->repo, request->word);
    result = result ? result : source_init(out, project, &id);
    if (result < 0)
        return result;
    out->word = request->word;
    if (history_load(&out->profiles, &project->history, stored_name(out), request->form,
                     request->job_glob) < 0)
        return ERROR_FAILED;
    return out->profiles.count ? 0 : explain_absence(out, project, request->job_glob);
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
