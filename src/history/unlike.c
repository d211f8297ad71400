#include "history/unlike.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/text.h"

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
        if (previous.profiles[i].difference && text_equal(summary.profiles[i].machine, machine))
            add_offer(offers, &previous.profiles[i]);
    previous_free(&previous);
    summary_free(&summary);
    commit_free(&commit);
    return is_read ? 0 : ERROR_FAILED;
}
