#include "check/notice.h"

#include <math.h>
#include <stdlib.h>

#include "check/stored.h"
#include "check/words.h"
#include "history/acceptance.h"
#include "history/previous.h"
#include "run/queue.h"
#include "util/file.h"
#include "util/terminal.h"

struct worst_change {
    size_t count;
    double weight; /* the rest is of the worst one */
    char *sentence;
    struct object_id base;
};

static void note_regressions(struct worst_change *worst, const struct comparison *comparison,
                             const struct object_id *base)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        struct change change = comparison->changes[i];
        if (change.verdict != VERDICT_REGRESSION ||
            (worst->count++ && change_weight(&change) <= worst->weight))
            continue;
        /* More would not fit the line. */
        change.culprit_count = 0;
        change.superlinear_count = change.superlinear_count > 0;
        free(worst->sentence);
        *worst = (struct worst_change){worst->count, change_weight(&change),
                                       verdict_sentence(&change), *base};
    }
}

/* The nearest ancestor where the job ran, to its end or its timeout. 0 if there is none. */
static int find_base(struct object_id *base, const struct previous_search *search,
                     const struct commit *commit, uint64_t key)
{
    struct ancestry ancestry = {.search = search, .next = commit->parent};
    bool has_run = false;
    int result = 1;
    while (!has_run && result > 0 && ancestry.measured < PREVIOUS_MEASURED_MAX) {
        struct commit_summary summary;
        result = ancestry_next(&summary, &ancestry);
        const struct profile_summary *old = result > 0 ? summary_find_profile(&summary, key) : NULL;
        has_run = old && (old->outcome == OUTCOME_OK || old->outcome == OUTCOME_TIMEOUT);
        summary_free(&summary);
    }
    *base = ancestry.id;
    return result < 0 ? result : has_run;
}

/* The jobs' own thresholds are meant for runs side by side, so they are not used. */
static int judge_profile(struct worst_change *worst, const struct run_context *context,
                         const struct history *history, const struct object_id *base,
                         const struct object_id *commit, struct profile *profile)
{
    char *range = xformat("%s..%s", base->hex, commit->hex);
    struct acceptance_list acceptances = {0};
    struct profile_list old = {0};
    const struct profile_list new = {.items = profile, .count = 1};
    struct comparison comparison = {0};
    int result = history_load(&old, history, base->hex, HISTORY_CONFIGURED, NULL);
    stored_compare(&comparison, &(struct stored_request){.old = &old, .new = &new});
    if (result >= 0 && comparison_verdict(&comparison) == VERDICT_REGRESSION)
        result =
            acceptance_read_range(&acceptances, context->store, context->repo, GIT_ARGS(range));
    if (result >= 0 && !acceptance_find(&acceptances, profile->header.job))
        note_regressions(worst, &comparison, base);
    acceptance_list_free(&acceptances);
    free(range);
    comparison_free(&comparison);
    profile_list_free(&old);
    return result;
}

static void leave_notice(const struct run_context *context, const struct commit *commit,
                         const struct worst_change *worst)
{
    struct buffer line = {0};
    terminal_addf(&line, false, STYLE_PLAIN, "%.*s looks worse: %s", SHORT_ID_LENGTH,
                  commit->id.hex, worst->sentence);
    if (worst->count > 1)
        buffer_printf(&line, ", and %zu more", worst->count - 1);
    buffer_printf(&line, "; confirm with 'perf check %.*s %.*s'", SHORT_ID_LENGTH, worst->base.hex,
                  SHORT_ID_LENGTH, commit->id.hex);
    queue_add_notice(context->state, buffer_text(&line));
    buffer_free(&line);
}

int notice_if_worse(const struct run_context *context, const struct history *history,
                    const struct object_id *id)
{
    char *folder = path_join(context->state, "cache");
    const struct previous_search search = {.repo = context->repo,
                                           .store = context->store,
                                           .cache = summary_cache_open(history, folder)};
    struct commit commit;
    struct profile_list profiles = {0};
    struct worst_change worst = {0};
    int result = commit_read(&commit, context->repo, id);
    if (!result)
        result = history_load(&profiles, history, id->hex, HISTORY_CONFIGURED, NULL);
    for (size_t i = 0; i < profiles.count && result >= 0; i++) {
        struct object_id base;
        result = find_base(&base, &search, &commit, profile_key(&profiles.items[i].header));
        if (result > 0)
            result = judge_profile(&worst, context, history, &base, id, &profiles.items[i]);
    }
    if (worst.count)
        leave_notice(context, &commit, &worst);
    free(worst.sentence);
    profile_list_free(&profiles);
    commit_free(&commit);
    summary_cache_close(search.cache);
    free(folder);
    return result < 0 ? result : 0;
}
