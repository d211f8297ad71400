#include "check/notice.h"

#include <math.h>
#include <stdlib.h>

#include "check/explain.h"
#include "check/stored.h"
#include "check/words.h"
#include "history/acceptance.h"
#include "history/previous.h"
#include "run/queue.h"
#include "timeline/change_words.h"
#include "util/file.h"
#include "util/terminal.h"
#include "util/text.h"

/* The commit that a job is compared with. */
struct base {
    struct object_id id;
    size_t unmeasured; /* commits in between */
};

struct worst_change {
    size_t count;
    bool is_certain; /* by counts or by pairs; this and the rest are of the worst one */
    double weight;
    char *sentence;
    struct base base;
};

/* What is needed to judge any profile of one commit. */
struct judging {
    const struct run_context *context;
    const struct history *history;
    const struct object_id *commit;
    struct stored_history stored;
    struct worst_change worst;
};

/* Takes the sentence over. A certain change goes before any that only stored timings show. */
static void note_change(struct worst_change *worst, enum evidence evidence, double weight,
                        char *sentence, const struct base *base)
{
    const bool is_certain = evidence != EVIDENCE_STORED;
    if (worst->count++ &&
        (is_certain == worst->is_certain ? weight <= worst->weight : worst->is_certain)) {
        free(sentence);
        return;
    }
    free(worst->sentence);
    *worst = (struct worst_change){worst->count, is_certain, weight, sentence, *base};
}

static void note_regressions(struct worst_change *worst, const struct comparison *comparison,
                             const struct base *base)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        struct change change = comparison->changes[i];
        if (change.verdict != VERDICT_REGRESSION)
            continue;
        const double weight = change_weight(&change);
        /* More would not fit the line. */
        change.culprit_count = 0;
        change.superlinear_count = change.superlinear_count > 0;
        /* Two stored values are facts, and their ratio is none. */
        change.ratio = change.evidence == EVIDENCE_STORED ? NAN : change.ratio;
        char *sentence = verdict_sentence(&change);
        const struct cause *cause = change.causes.items;
        note_change(worst, change.evidence, weight,
                    cause && cause->origin.file
                        ? xformat("%s, %sfrom the change at %s:%u", sentence,
                                  cause->is_origin_indirect ? "probably " : "", cause->origin.file,
                                  cause->origin.line)
                        : xstrdup(sentence),
                    base);
        free(sentence);
    }
}

/* The nearest ancestor where the job ran, to its end or its timeout. 0 if there is none. */
static int find_base(struct base *base, const struct previous_search *search,
                     const struct commit *commit, uint64_t key)
{
    struct ancestry ancestry = {.search = search, .next = commit->parent};
    bool has_run = false;
    int result = 1;
    *base = (struct base){0};
    while (!has_run && result > 0 && ancestry.measured < PREVIOUS_MEASURED_MAX) {
        struct commit_summary summary;
        result = ancestry_next(&summary, &ancestry);
        const struct profile_summary *old = result > 0 ? summary_find_profile(&summary, key) : NULL;
        has_run = old && (old->outcome == OUTCOME_OK || old->outcome == OUTCOME_TIMEOUT);
        base->unmeasured += !has_run;
        summary_free(&summary);
    }
    base->id = ancestry.id;
    return result < 0 ? result : has_run;
}

/* Returns whether a commit since the base accepts a change of the job. */
static int is_accepted(const struct judging *judging, const struct base *base, const char *job)
{
    char *range = xformat("%s..%s", base->id.hex, judging->commit->hex);
    struct acceptance_list acceptances = {0};
    const int result = acceptance_read_range(&acceptances, judging->context->store,
                                             judging->context->repo, GIT_ARGS(range));
    const bool is_found = acceptance_find(&acceptances, job) != NULL;
    acceptance_list_free(&acceptances);
    free(range);
    return result < 0 ? result : is_found;
}

/* A pairing brings the job's own threshold. Stored values need a wider one. */
static int judge_profile(struct judging *judging, const struct base *base, struct profile *profile)
{
    struct profile_list old = {0};
    const struct profile_list new = {.items = profile, .count = 1};
    struct comparison comparison = {0};
    int result = history_load(&old, judging->history, base->id.hex, HISTORY_CONFIGURED, NULL);
    stored_compare(&comparison,
                   &(struct stored_request){.old = &old, .new = &new, .history = &judging->stored});
    if (result >= 0 && comparison_verdict(&comparison) == VERDICT_REGRESSION) {
        result = is_accepted(judging, base, profile->header.job);
        if (!result) {
            explain_stored_changes(&comparison, judging->context, &old, &new);
            note_regressions(&judging->worst, &comparison, base);
        }
    }
    comparison_free(&comparison);
    profile_list_free(&old);
    return result;
}

/* Takes `what`, and returns a negative code or 0. */
static int note_point(struct judging *judging, const struct timeline_point *point,
                      const struct timeline_change *change, char *what)
{
    struct base base = {.unmeasured = change->unmeasured};
    const int result = object_id_parse(&base.id, change->base->id)
                           ? is_accepted(judging, &base, point->profile->job)
                           : 1;
    const bool has_name = !summary_is_named_after_job(point->profile, point->series);
    if (!result)
        note_change(&judging->worst, change->evidence,
                    policy_weight(change->ratio, change->evidence),
                    xformat("%s%s%s %s: %s", point->profile->job, has_name ? " " : "",
                            has_name ? point->series->name : "", point->series->metric, what),
                    &base);
    free(what);
    return result < 0 ? result : 0;
}

/*
 * A drift that a tie has found, and the commit that takes a series over its limit since a tag. A
 * drift in counts would end at each new commit again.
 */
static int judge_drifts(struct judging *judging)
{
    const struct lineage *lineage = stored_history_of_new(&judging->stored, judging->commit->hex);
    int result = 0;
    for (size_t i = 0; i < lineage->timeline.count && !result; i++) {
        const struct timeline_point *point = timeline_newest(&lineage->timeline.series[i]);
        const struct timeline_change drift = timeline_drift(point);
        if (point->commit + 1 < lineage->count)
            continue;
        if (drift.verdict == VERDICT_REGRESSION && drift.evidence == EVIDENCE_PAIRED) {
            const struct change_words words = change_words_at(point, &drift);
            result = note_point(judging, point, &drift,
                                xformat("drift %s %s", words.amount, words.place));
        } else if (point->breach == BREACH_SINCE && point->own.verdict == VERDICT_REGRESSION &&
                   !point->own.base->breach) {
            result =
                note_point(judging, point, &point->own, xstrdup(change_words_breach(point).text));
        }
    }
    return result;
}

static void leave_notice(const struct run_context *context, const struct commit *commit,
                         const struct worst_change *worst)
{
    const char *old = worst->base.id.hex;
    const char *new = commit->id.hex;
    struct buffer line = {0};
    terminal_addf(&line, false, STYLE_PLAIN, "%.*s %s worse: %s", SHORT_ID_LENGTH, new,
                  worst->is_certain ? "is" : "looks", worst->sentence);
    if (worst->count > 1)
        buffer_printf(&line, ", and %zu more", worst->count - 1);
    if (worst->base.unmeasured)
        buffer_printf(&line, "; %s; find it with 'perf bisect",
                      change_words_gap(old, new, worst->base.unmeasured).place);
    else if (worst->is_certain)
        buffer_add_text(&line, "; see the cause with 'perf why");
    else
        buffer_add_text(&line, "; confirm with 'perf check");
    buffer_printf(&line, " %.*s %.*s'", SHORT_ID_LENGTH, old, SHORT_ID_LENGTH, new);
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
    struct judging judging = {context, history, id, {&search}};
    int result = commit_read(&commit, context->repo, id);
    if (!result)
        result = history_load(&profiles, history, id->hex, HISTORY_CONFIGURED, NULL);
    for (size_t i = 0; i < profiles.count && result >= 0; i++) {
        struct base base;
        result = find_base(&base, &search, &commit, profile_key(&profiles.items[i].header));
        if (result > 0)
            result = judge_profile(&judging, &base, &profiles.items[i]);
    }
    if (result >= 0)
        result = judge_drifts(&judging);
    if (judging.worst.count)
        leave_notice(context, &commit, &judging.worst);
    free(judging.worst.sentence);
    stored_history_free(&judging.stored);
    profile_list_free(&profiles);
    commit_free(&commit);
    summary_cache_close(search.cache);
    free(folder);
    return result < 0 ? result : 0;
}
