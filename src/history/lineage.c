#include "history/lineage.h"

#include <stdlib.h>

/* Counts the older commit's profiles, and returns whether any of the newest's has too few still. */
static bool wants_more(size_t *found, const struct commit_summary *newest,
                       const struct commit_summary *older)
{
    bool wants = false;
    for (size_t i = 0; i < newest->count; i++) {
        const struct profile_summary *like = summary_find_profile(older, newest->profiles[i].key);
        found[i] += like && like->outcome == OUTCOME_OK;
        wants |= found[i] < 2 * WINDOW_CONTEXT;
    }
    return wants;
}

int lineage_load(struct lineage *out, const struct previous_search *search,
                 const struct object_id *commit)
{
    *out = (struct lineage){0};
    struct ancestry ancestry = {.search = search, .next = *commit};
    size_t *found = NULL;
    int result = 1;
    for (bool wants = true; wants && result > 0 && ancestry.measured <= PREVIOUS_MEASURED_MAX;) {
        struct commit_summary summary;
        result = ancestry_next_listed(&summary, &ancestry,
                                      out->count ? &out->summaries[out->count - 1] : NULL);
        if (result <= 0 || !summary.count) {
            summary_free(&summary);
            wants = out->count > 0;
            continue;
        }
        found = found ? found : xcalloc(summary.count, sizeof(*found));
        *ARRAY_PUSH(out->summaries, out->count, out->capacity) = summary;
        wants = wants_more(found, out->summaries, &summary);
    }
    free(found);
    for (size_t i = 0; i < out->count / 2; i++) {
        const struct commit_summary newer = out->summaries[i];
        out->summaries[i] = out->summaries[out->count - 1 - i];
        out->summaries[out->count - 1 - i] = newer;
    }
    timeline_build(&out->timeline, out->summaries, out->count);
    return result < 0 ? result : 0;
}

void lineage_free(struct lineage *lineage)
{
    timeline_free(&lineage->timeline);
    for (size_t i = 0; i < lineage->count; i++)
        summary_free(&lineage->summaries[i]);
    free(lineage->summaries);
    *lineage = (struct lineage){0};
}

struct window_view lineage_view(const struct lineage *lineage)
{
    return lineage->count ? (struct window_view){&lineage->timeline, lineage->count - 1}
                          : (struct window_view){0};
}
