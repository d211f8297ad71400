#include "history/previous.h"

#include <stdlib.h>

#include "profile/conditions.h"
#include "util/error.h"
#include "util/text.h"

enum { CLOCK_SKEW_COMMITS = 8 }; /* commits may be dated before their parents */

int ancestry_next(struct commit_summary *out, struct ancestry *ancestry)
{
    const struct previous_search *search = ancestry->search;
    *out = (struct commit_summary){0};
    if (!*ancestry->next.hex && *ancestry->id.hex) {
        int64_t time = 0;
        if (!summary_cache_find_parent(&ancestry->next, &time, search->cache, search->repo,
                                       &ancestry->id))
            return 0; /* the edge of a shallow clone */
        const bool is_too_old = time < store_earliest_commit_time(search->store);
        ancestry->too_old = is_too_old ? ancestry->too_old + 1 : 0;
    }
    if (!*ancestry->next.hex || ancestry->too_old >= CLOCK_SKEW_COMMITS)
        return 0;
    ancestry->id = ancestry->next;
    ancestry->next = (struct object_id){""};
    const int result = summary_cache_get(out, search->cache, ancestry->id.hex);
    ancestry->measured += out->count > 0;
    return result < 0 ? result : 1;
}

int ancestry_next_listed(struct commit_summary *out, struct ancestry *ancestry,
                         struct commit_summary *newer)
{
    const int result = ancestry_next(out, ancestry);
    memcpy(out->id, ancestry->id.hex, SUMMARY_ID_LENGTH);
    if (newer)
        newer->left_out = ancestry->unmeasured;
    ancestry->unmeasured = out->count ? 0 : ancestry->unmeasured + 1;
    return result;
}

/* What the same job and collector gave on the same machine, whatever the job ran then; or NULL. */
static const struct profile_summary *find_namesake(const struct commit_summary *older,
                                                   const struct profile_summary *like)
{
    for (const struct profile_summary *at = older->profiles; at < older->profiles + older->count;
         at++)
        if (at->outcome == OUTCOME_OK && !at->is_one_off && !like->is_one_off &&
            text_equal(at->job, like->job) && text_equal(at->collector, like->collector) &&
            text_equal(at->machine, like->machine))
            return at;
    return NULL;
}

/*
 * Returns whether `out` now points into `older`. A namesake stands in until a match is found, and
 * only a match takes one off `wanted`.
 */
static bool match_profiles(struct previous *out, size_t *wanted,
                           const struct commit_summary *summary, const struct commit_summary *older,
                           const struct object_id *commit)
{
    bool is_used = false;
    for (size_t i = 0; i < summary->count; i++) {
        const struct profile_summary *newer = &summary->profiles[i];
        struct previous_profile *found = &out->profiles[i];
        if ((found->profile && found->profile->key == newer->key) || !newer->series_count)
            continue;
        const struct profile_summary *match = summary_find_profile(older, newer->key);
        if (match && match->outcome == OUTCOME_OK) {
            free(found->difference);
            *found = (struct previous_profile){
                *commit, match, conditions_difference(match->conditions, newer->conditions)};
            --*wanted;
            is_used = true;
        } else if (!found->profile && (match = find_namesake(older, newer))) {
            *found = (struct previous_profile){*commit, match, xstrdup("the job's definition")};
            is_used = true;
        }
    }
    return is_used;
}

int previous_find(struct previous *out, const struct previous_search *search,
                  const struct commit *commit, const struct commit_summary *summary)
{
    *out = (struct previous){xcalloc(summary->count, sizeof(*out->profiles)), summary->count};
    size_t wanted = 0;
    for (size_t i = 0; i < summary->count; i++)
        wanted += summary->profiles[i].series_count > 0;

    struct ancestry ancestry = {.search = search, .next = commit->parent};
    int result = 1;
    while (wanted && result > 0 && ancestry.measured < PREVIOUS_MEASURED_MAX) {
        struct commit_summary older;
        result = ancestry_next(&older, &ancestry);
        if (result > 0 && match_profiles(out, &wanted, summary, &older, &ancestry.id))
            *ARRAY_PUSH(out->held, out->held_count, out->held_capacity) = older;
        else
            summary_free(&older);
    }
    return result < 0 ? result : 0;
}

void previous_free(struct previous *previous)
{
    for (size_t i = 0; i < previous->held_count; i++)
        summary_free(&previous->held[i]);
    for (size_t i = 0; i < previous->count; i++)
        free(previous->profiles[i].difference);
    free(previous->held);
    free(previous->profiles);
    *previous = (struct previous){0};
}

static void add_offer(struct strlist *offers, const struct previous_profile *previous)
{
    const char *id = previous->commit.hex;
    char *offer = xformat("%s changed since %.*s was measured; to compare with it, run: "
                          "perf collect --force %.*s",
                          previous->difference, SHORT_ID_LENGTH, id, SHORT_ID_LENGTH, id);
    if (!strlist_has(offers, offer))
        strlist_add(offers, offer);
    free(offer);
}

/* Both sides of a pairing ran under the same conditions. */
static bool is_paired(const struct profile_summary *profile)
{
    return profile->series_count && profile->series[0].pairing_count;
}

int unlike_list_offers(struct strlist *offers, const struct previous_search *search,
                       const struct object_id *id, const char *machine)
{
    struct commit commit = {0};
    struct commit_summary summary = {0};
    struct previous previous = {0};
    const bool is_read = commit_read(&commit, search->repo, id) == 0 &&
                         summary_cache_get(&summary, search->cache, id->hex) == 0 &&
                         previous_find(&previous, search, &commit, &summary) == 0;
    for (size_t i = 0; is_read && i < summary.count; i++)
        if (previous.profiles[i].difference && text_equal(summary.profiles[i].machine, machine) &&
            !is_paired(&summary.profiles[i]))
            add_offer(offers, &previous.profiles[i]);
    previous_free(&previous);
    summary_free(&summary);
    commit_free(&commit);
    return is_read ? 0 : ERROR_FAILED;
}
