#include "check/accepted.h"

#include <stdlib.h>

#include "history/acceptance.h"
#include "util/text.h"

static const char *revision_of(const char *name)
{
    return text_equal(name, PROFILE_WORK) ? "HEAD" : name;
}

static bool covers_any(const struct acceptance *acceptance, const struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (job_name_matches(acceptance->job_glob, comparison->changes[i].job))
            return true;
    return false;
}

/* A misspelt trailer would otherwise fail the check without a hint. */
static void warn_of_strays(struct comparison *comparison, const struct acceptance_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (!covers_any(&list->items[i], comparison))
            comparison_warn(comparison, "%.*s accepts '%s', which matches no job compared here",
                            SHORT_ID_LENGTH, list->items[i].commit.hex, list->items[i].job_glob);
}

int accepted_apply(struct comparison *comparison, struct repo *repo, struct store *store,
                   const char *old, const char *new)
{
    if (comparison_verdict(comparison) != VERDICT_REGRESSION)
        return 0;
    struct acceptance_list list = {0};
    char *range = xformat("%s..%s", revision_of(old), revision_of(new));
    const int result = acceptance_read_range(&list, store, repo, GIT_ARGS(range));
    for (size_t i = 0; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];
        const struct acceptance *found = acceptance_find(&list, change->job);
        if (found && change->verdict == VERDICT_REGRESSION)
            replace_string(&change->accepted, found->reason);
    }
    if (comparison_verdict(comparison) == VERDICT_REGRESSION)
        warn_of_strays(comparison, &list);
    acceptance_list_free(&list);
    free(range);
    return result;
}
