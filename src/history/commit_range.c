#include "history/commit_range.h"

#include <stdlib.h>

#include "history/acceptance.h"
#include "history/cache.h"
#include "history/merged.h"
#include "util/text.h"
#include "vcs/commit_walk.h"

/* Makes "v1, v2" of "HEAD -> main, tag: v1, tag: v2". No name of a ref has a space. */
static const char *read_tags(struct names *strings, const char *decorations)
{
    static const char prefix[] = "tag: ";
    struct buffer tags = {0};
    for (const char *at = strstr(decorations, prefix); at; at = strstr(at, prefix)) {
        at += strlen(prefix);
        const size_t length = strcspn(at, " ");
        buffer_add_text(&tags, tags.length ? ", " : "");
        buffer_add(&tags, at, at[length] ? length - 1 : length);
    }
    const char *kept = tags.length ? names_keep(strings, buffer_text(&tags)) : NULL;
    buffer_free(&tags);
    return kept;
}

void commit_range_add_acceptances(struct commit_range *commits, size_t place, struct store *store,
                                  const struct commit *commit)
{
    struct view_source *source = &commits->sources[place];
    struct acceptance_list list = {0};
    acceptance_read(&list, store, commit);
    for (size_t i = 0; i < list.count; i++) {
        struct view_acceptance *all = xrealloc((struct view_acceptance *)source->acceptances,
                                               source->acceptance_count + 1, sizeof(*all));
        all[source->acceptance_count++] =
            (struct view_acceptance){names_keep(&commits->strings, list.items[i].job_glob),
                                     names_keep(&commits->strings, list.items[i].reason)};
        source->acceptances = all;
    }
    acceptance_list_free(&list);
}

/* Returns whether the commit is a merge. */
static bool add_source(struct commit_range *commits, struct store *store, struct commit_walk *walk)
{
    struct names *strings = &commits->strings;
    struct commit commit;
    commit_walk_read(&commit, walk);
    commits->summaries = array_reserve(commits->summaries, &commits->summary_capacity,
                                       commits->count + 1, sizeof(*commits->summaries));
    commits->summaries[commits->count] = (struct commit_summary){0};
    memcpy(commits->summaries[commits->count].id, commit.id.hex, SUMMARY_ID_LENGTH);
    *ARRAY_PUSH(commits->sources, commits->count, commits->capacity) = (struct view_source){
        .subject = names_keep(strings, commit.subject),
        .author = names_keep(strings, commit.author),
        .time = commit.author_time,
        .tags = read_tags(strings, walk->decorations),
    };
    commit_range_add_acceptances(commits, commits->count - 1, store, &commit);
    const bool is_merge = *commit.merged_parent.hex;
    commit_free(&commit);
    return is_merge;
}

/* Once the summaries no longer move. Ids never repeat, so interning them would only cost memory. */
static void name_sources(struct commit_range *commits)
{
    commits->labels = xcalloc(commits->count, sizeof(*commits->labels));
    for (size_t i = 0; i < commits->count; i++) {
        commits->sources[i].commit = commits->summaries[i].id;
        commits->sources[i].label =
            memcpy(commits->labels[i], commits->summaries[i].id, SHORT_ID_LENGTH);
    }
}

/* A series that another follows is needed to judge that one, even if it is not shown itself. */
static bool is_followed(const struct profile_summary *profile, const struct series_summary *series)
{
    for (size_t i = 0; i < profile->series_count; i++)
        if (*profile->series[i].traits.follows &&
            text_equal(profile->series[i].traits.follows, series->metric))
            return true;
    return false;
}

static void keep_wanted_series(struct profile_summary *profile,
                               const struct commit_range_request *request)
{
    struct series_summary *all = profile->series;
    struct series_summary *kept = xcalloc(profile->series_count, sizeof(*kept));
    size_t count = 0;
    for (size_t i = 0; i < profile->series_count; i++) {
        if (view_wants_named(request->settings, all[i].name, all[i].metric, &all[i].traits) ||
            (request->keeps_judged && traits_are_judged(&all[i].traits)) ||
            is_followed(profile, &all[i]))
            kept[count++] = all[i];
        else
            summary_free_series(&all[i]);
    }
    profile->series = xmemdup(kept, count, sizeof(*kept));
    profile->series_count = count;
    free(kept);
    free(all);
}

static void keep_wanted(struct commit_summary *summary, const struct commit_range_request *request)
{
    size_t count = 0;
    for (size_t i = 0; i < summary->count; i++) {
        if (job_is_selected(request->job_globs, summary->profiles[i].job)) {
            keep_wanted_series(&summary->profiles[i], request);
            summary->profiles[count++] = summary->profiles[i];
        } else {
            summary_free_profile(&summary->profiles[i]);
        }
    }
    summary->count = count;
}

/* The cache has neither raw profiles, nor the public ones that a private one-off stands in front
 * of. */
static int read_summary(struct commit_summary *out, struct summary_cache *cache,
                        const struct commit_range_request *request, const char *commit)
{
    bool needs_store = request->is_raw;
    int result = needs_store ? 0 : summary_cache_get(out, cache, commit);
    for (size_t i = 0; i < out->count; i++)
        needs_store |= request->history->hides_private && out->profiles[i].is_one_off;
    if (result < 0 || !needs_store)
        return result;
    struct profile_list profiles = {0};
    result =
        history_load(&profiles, request->history, commit,
                     request->is_raw ? HISTORY_COLLECTED : HISTORY_CONFIGURED, request->job_globs);
    summary_free(out);
    summary_make(out, profiles.items, profiles.count);
    summary_cache_mark(out, cache, commit);
    profile_list_free(&profiles);
    return result < 0 ? result : 0;
}

static int read_wanted(struct commit_summary *out, struct commit_range *commits,
                       struct summary_cache *cache, const struct commit_range_request *request,
                       const char *commit)
{
    char id[SUMMARY_ID_LENGTH + 1] = "";
    memcpy(id, commit, SUMMARY_ID_LENGTH); /* `commit` may lie in `out` */
    const int result = read_summary(out, cache, request, id);
    if (result < 0)
        return result;
    memcpy(out->id, id, sizeof(id));
    keep_wanted(out, request);
    summary_intern(out, &commits->strings);
    return 0;
}

/* Reads the commits whose ids start with one digit, so that most of the cache stays on the disk. */
static int read_summaries(struct commit_range *commits, const struct commit_range_request *request,
                          char digit)
{
    struct summary_cache *cache = summary_cache_open(request->history, request->cache_folder);
    int result = 0;
    for (size_t i = 0; i < commits->count && !result; i++)
        if (*commits->sources[i].commit == digit)
            result = read_wanted(&commits->summaries[i], commits, cache, request,
                                 commits->sources[i].commit);
    for (size_t i = 0; i < commits->merged_count && !result; i++) {
        struct commit_summary *summary = &commits->merged[i].summary;
        if (*summary->id == digit)
            result = read_wanted(summary, commits, cache, request, summary->id);
    }
    summary_cache_close(cache);
    return result;
}

static void drop_unmeasured_merged(struct commit_range *commits)
{
    size_t kept = 0;
    for (size_t i = 0; i < commits->merged_count; i++) {
        if (commits->merged[i].summary.count)
            commits->merged[kept++] = commits->merged[i];
        else
            summary_free(&commits->merged[i].summary);
    }
    commits->merged_count = kept;
}

static int list_commits(struct commit_range *out, bool *has_merges,
                        const struct commit_range_request *request)
{
    const struct walk_spec spec = {.revisions = request->revisions,
                                   .limit = request->limit ? request->limit : -1,
                                   .first_parent = true,
                                   .oldest_first = true,
                                   .wants_decorations = true,
                                   .wants_facts = true};
    struct summary_cache *cache = summary_cache_open(request->history, request->cache_folder);
    struct commit_walk walk;
    bool has_started = !request->starts_at_measured;
    int result = commit_walk_start(&walk, request->repo, &spec);
    while (!result && (result = commit_walk_next(&walk)) > 0) {
        struct commit_summary summary = {0};
        result = has_started ? 0 : read_summary(&summary, cache, request, walk.id.hex);
        for (size_t i = 0; !result && i < summary.count; i++)
            has_started |= job_is_selected(request->job_globs, summary.profiles[i].job);
        summary_free(&summary);
        if (has_started)
            *has_merges |= add_source(out, request->history->store, &walk);
    }
    commit_walk_end(&walk);
    summary_cache_close(cache);
    return result;
}

int commit_range_load(struct commit_range *out, const struct commit_range_request *request)
{
    *out = (struct commit_range){0};
    bool has_merges = false;
    int result = list_commits(out, &has_merges, request);
    name_sources(out);
    if (!result && has_merges)
        result = merged_list(out, request->repo, request->history->store);
    for (const char *digit = "0123456789abcdef"; *digit && !result; digit++)
        result = read_summaries(out, request, *digit);
    if (result < 0)
        return result;
    drop_unmeasured_merged(out);
    timeline_build(&out->timeline, out->summaries, out->count);
    out->timeline.merged = out->merged;
    out->timeline.merged_count = out->merged_count;
    return 0;
}

void commit_range_free(struct commit_range *commits)
{
    timeline_free(&commits->timeline);
    for (size_t i = 0; i < commits->count; i++) {
        free((struct view_acceptance *)commits->sources[i].acceptances);
        summary_free(&commits->summaries[i]);
    }
    for (size_t i = 0; i < commits->merged_count; i++)
        summary_free(&commits->merged[i].summary);
    free(commits->merged);
    free(commits->labels);
    free(commits->summaries);
    free(commits->sources);
    names_free(&commits->strings);
}
