#include "history/previous.h"

#include <stdlib.h>

#include "util/error.h"

enum {
    MEASURED_ANCESTORS_MAX = 200, /* a job that none of so many has is new */
    CLOCK_SKEW_COMMITS = 8,       /* commits may be dated before their parents */
};

/* Returns how many profiles found their match here. */
static size_t match_profiles(struct previous *out, const struct commit_summary *summary,
                             const struct commit_summary *older, const struct object_id *commit)
{
    size_t matched = 0;
    for (size_t i = 0; i < summary->count; i++) {
        if (out->profiles[i].profile || !summary->profiles[i].series_count)
            continue;
        const struct profile_summary *match = summary_find_profile(older, summary->profiles[i].key);
        if (match && match->outcome == OUTCOME_OK) {
            out->profiles[i] = (struct previous_profile){*commit, match};
            matched++;
        }
    }
    return matched;
}

int previous_find(struct previous *out, const struct previous_search *search,
                  const struct commit *commit, const struct commit_summary *summary)
{
    *out = (struct previous){.profiles = xcalloc(summary->count, sizeof(*out->profiles))};
    size_t wanted = 0;
    for (size_t i = 0; i < summary->count; i++)
        wanted += summary->profiles[i].series_count > 0;

    const int64_t earliest = store_earliest_commit_time(search->store);
    struct object_id at = commit->parent;
    size_t measured = 0;
    size_t too_old = 0;
    while (wanted && *at.hex && measured < MEASURED_ANCESTORS_MAX && too_old < CLOCK_SKEW_COMMITS) {
        struct commit_summary older;
        const int result = summary_cache_get(&older, search->cache, at.hex);
        const size_t matched = result < 0 ? 0 : match_profiles(out, summary, &older, &at);
        measured += older.count > 0;
        wanted -= matched;
        if (matched)
            *ARRAY_PUSH(out->held, out->held_count, out->held_capacity) = older;
        else
            summary_free(&older);
        if (result < 0 || !wanted)
            return result;

        struct commit ancestor;
        if (commit_read(&ancestor, search->repo, &at) < 0)
            return 0; /* the edge of a shallow clone */
        too_old = ancestor.commit_time < earliest ? too_old + 1 : 0;
        at = ancestor.parent;
        commit_free(&ancestor);
    }
    return 0;
}

void previous_free(struct previous *previous)
{
    for (size_t i = 0; i < previous->held_count; i++)
        summary_free(&previous->held[i]);
    free(previous->held);
    free(previous->profiles);
    *previous = (struct previous){0};
}
