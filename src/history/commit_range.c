#include "history/commit_range.h"

#include <stdlib.h>

#include "profile/function_floor.h"
#include "profile/spread.h"
#include "vcs/commit_walk.h"

/* Of "HEAD -> main, tag: v1, tag: v2" it is "v1, v2". No name of a ref has a space. */
static char *read_tags(const char *decorations)
{
    static const char prefix[] = "tag: ";
    struct buffer tags = {0};
    for (const char *at = strstr(decorations, prefix); at; at = strstr(at, prefix)) {
        at += strlen(prefix);
        const size_t length = strcspn(at, " ");
        buffer_add_text(&tags, tags.length ? ", " : "");
        buffer_add(&tags, at, at[length] ? length - 1 : length);
    }
    return tags.length ? buffer_detach(&tags) : NULL;
}

static bool is_followed(const struct profile *profile, const struct series *series)
{
    for (size_t i = 0; i < profile->series_count; i++)
        if (*profile->series[i].traits.follows &&
            !strcmp(profile->series[i].traits.follows, series->metric))
            return true;
    return false;
}

static void condense_profile(struct profile *profile, const struct view_settings *settings)
{
    function_floors_condense(profile);
    call_log_free(&profile->calls);
    replace_string(&profile->outcome.output, NULL);
    strlist_free(&profile->warnings);
    for (size_t i = 0; i < profile->series_count; i++) {
        if (settings && !view_wants_series(settings, &profile->series[i]) &&
            !is_followed(profile, &profile->series[i]))
            series_clear_samples(&profile->series[i]);
        series_condense(&profile->series[i]);
    }
    profile_reindex(profile);
}

void commit_range_condense(struct profile_list *profiles, const struct view_settings *settings)
{
    for (size_t i = 0; i < profiles->count; i++)
        condense_profile(&profiles->items[i], settings);
}

static void free_entry(struct commit_range_entry *entry)
{
    commit_free(&entry->commit);
    free(entry->tags);
    acceptance_list_free(&entry->acceptances);
    free(entry->view_acceptances);
    profile_list_free(&entry->profiles);
}

static int read_facts(struct commit_range_entry *entry, struct repo *repo, struct store *store,
                      const struct commit_walk *walk)
{
    int result = commit_read(&entry->commit, repo, &walk->id);
    result = result ? result : acceptance_read(&entry->acceptances, store, &entry->commit);
    replace_string(&entry->commit.message, NULL);
    memcpy(entry->label, walk->id.hex, SHORT_ID_LENGTH);
    entry->tags = read_tags(walk->decorations);
    const struct acceptance_list *list = &entry->acceptances;
    entry->view_acceptances = xcalloc(list->count, sizeof(*entry->view_acceptances));
    for (size_t i = 0; i < list->count; i++)
        entry->view_acceptances[i] =
            (struct view_acceptance){list->items[i].job_glob, list->items[i].reason};
    return result;
}

static int add_commit(struct commit_range *commits, struct repo *repo,
                      const struct history *history, const struct commit_range_request *request,
                      const struct commit_walk *walk)
{
    if (request->starts_at_measured && !commits->count) {
        struct store_entries stored = {0};
        const int result = store_list(&stored, history->store, walk->id.hex);
        free(stored.items);
        if (result || !stored.count)
            return result;
    }
    return read_facts(ARRAY_PUSH(commits->entries, commits->count, commits->capacity), repo,
                      history->store, walk);
}

struct view_source commit_range_source(const struct commit_range_entry *entry)
{
    return (struct view_source){
        .label = entry->label,
        .commit = entry->commit.id.hex,
        .subject = entry->commit.subject,
        .author = entry->commit.author,
        .time = entry->commit.author_time,
        .profiles = entry->profiles.items,
        .profile_count = entry->profiles.count,
        .tags = entry->tags,
        .acceptances = entry->view_acceptances,
        .acceptance_count = entry->acceptances.count,
    };
}

int commit_range_list(struct commit_range *out, struct repo *repo, const struct history *history,
                      const struct commit_range_request *request)
{
    const struct walk_spec spec = {.revisions = request->revisions,
                                   .limit = request->limit ? request->limit : -1,
                                   .first_parent = !request->follows_merges,
                                   .oldest_first = true,
                                   .wants_decorations = true};
    struct commit_walk walk;
    *out = (struct commit_range){0};
    int result = commit_walk_start(&walk, repo, &spec);
    while (!result && (result = commit_walk_next(&walk)) > 0)
        result = add_commit(out, repo, history, request, &walk);
    commit_walk_end(&walk);
    return result;
}

void commit_range_finish(struct commit_range *commits, const struct commit_range_request *request)
{
    size_t skipped = 0;
    while (request->starts_at_measured && skipped < commits->count &&
           !commits->entries[skipped].profiles.count)
        free_entry(&commits->entries[skipped++]);
    commits->count -= skipped;
    commits->sources = xcalloc(commits->count, sizeof(*commits->sources));
    for (size_t i = 0; i < commits->count; i++) {
        commits->entries[i] = commits->entries[i + skipped];
        commits->sources[i] = commit_range_source(&commits->entries[i]);
    }
}

int commit_range_load(struct commit_range *out, struct repo *repo, const struct history *history,
                      const struct commit_range_request *request)
{
    const enum history_form form = request->is_raw ? HISTORY_COLLECTED : HISTORY_CONFIGURED;
    int result = commit_range_list(out, repo, history, request);
    for (size_t i = 0; i < out->count && result >= 0; i++) {
        struct commit_range_entry *entry = &out->entries[i];
        result =
            history_load(&entry->profiles, history, entry->commit.id.hex, form, request->job_globs);
        commit_range_condense(&entry->profiles, request->settings);
    }
    commit_range_finish(out, request);
    return result < 0 ? result : 0;
}

void commit_range_free(struct commit_range *commits)
{
    for (size_t i = 0; i < commits->count; i++)
        free_entry(&commits->entries[i]);
    free(commits->entries);
    free(commits->sources);
    *commits = (struct commit_range){0};
}
