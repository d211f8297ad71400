#include "check/stored_evidence.h"

#include <math.h>
#include <stdlib.h>

#include "timeline/change_words.h"
#include "util/text.h"

void stored_history_free(struct stored_history *history)
{
    lineage_free(&history->old);
    lineage_free(&history->new);
}

static const struct lineage *reach(struct lineage *lineage, const struct previous_search *search,
                                   const char *commit)
{
    struct object_id id;
    if (lineage->count && text_equal(lineage->summaries[lineage->count - 1].id, commit))
        return lineage;
    lineage_free(lineage);
    if (commit && object_id_parse(&id, commit) && lineage_load(lineage, search, &id) < 0)
        lineage_free(lineage);
    return lineage;
}

const struct lineage *stored_history_of_new(struct stored_history *history, const char *commit)
{
    return reach(&history->new, history->search, commit);
}

static const struct timeline_series *find_line(const struct lineage *lineage,
                                               const struct profile_header *header,
                                               const struct series *series)
{
    char *id = summary_series_id(profile_key(header), series);
    const struct timeline_series *line =
        timeline_find(&lineage->timeline, &(struct series_summary){.id = id});
    free(id);
    return line;
}

static const struct timeline_point *find_point(const struct timeline_series *line,
                                               const char *commit)
{
    for (size_t i = line ? line->count : 0; i-- > 0;)
        if (text_equal(line->points[i].id, commit))
            return &line->points[i];
    return NULL;
}

static void start_paired(struct change *change, const struct gate_settings *gate, double ratio)
{
    change->evidence = EVIDENCE_PAIRED;
    change->threshold = policy_threshold(&change->traits, EVIDENCE_PAIRED, gate);
    change->ratio = ratio;
    change->low = change->high = NAN;
}

static void take_pairing(struct change *change, const struct pairing *pairing,
                         const struct gate_settings *gate)
{
    start_paired(change, gate, pairing->ratio);
    change->low = pairing->low;
    change->high = pairing->high;
    change->samples = pairing->pairs;
    if (pairing->pairs) {
        change->size = pairing->size;
        change->old_value = pairing->old_value;
        change->new_value = pairing->new_value;
    } else {
        change->old_value = change->new_value;
    }
    const bool is_usual =
        !(change->traits.ruling.threshold > 0) &&
        change->threshold == policy_threshold(&change->traits, EVIDENCE_PAIRED, NULL);
    if (is_usual || change->threshold == pairing->threshold || change->is_slight) {
        change->verdict = pairing->verdict;
        change->threshold = pairing->threshold > 0 ? pairing->threshold : change->threshold;
    } else {
        change->verdict = policy_judge_interval(&change->traits, pairing->ratio, pairing->low,
                                                pairing->high, change->threshold);
    }
}

/* Returns whether every commit from one to the other was measured in pairs. */
static bool take_chain(struct change *change, const struct timeline_point *old,
                       const struct timeline_point *new, const struct gate_settings *gate)
{
    size_t verdicts[VERDICT_COUNT] = {0};
    for (const struct timeline_point *point = old + 1; point <= new; point++) {
        if (point->own.evidence != EVIDENCE_PAIRED || point->is_break)
            return false;
        verdicts[point->own.verdict]++;
    }
    start_paired(change, gate, new->level == old->level ? 1 : new->level / old->level);
    change->old_value = old->level;
    change->new_value = new->level;
    change->verdict = policy_judge(&change->traits, change->ratio, change->threshold);
    /* Steps that nearly cancel leave little but their errors, each of up to a threshold. */
    const size_t steps = verdicts[VERDICT_REGRESSION] + verdicts[VERDICT_IMPROVEMENT];
    const bool may_cancel =
        verdicts[VERDICT_REGRESSION] && verdicts[VERDICT_IMPROVEMENT] &&
        policy_judge(&change->traits, change->ratio, change->threshold * sqrt((double)steps)) ==
            VERDICT_UNCHANGED;
    if (change->verdict == VERDICT_UNCHANGED ? verdicts[VERDICT_UNKNOWN] > 0 : may_cancel)
        change->verdict = VERDICT_UNKNOWN;
    return true;
}

/* Returns whether that changed the verdict. */
static bool hold_against_level(struct change *change, const struct timeline_series *line,
                               const struct timeline_point *old)
{
    const struct usual_level usual = timeline_usual_level(line, old);
    const double luck = old->value / usual.value;
    if (!(luck > 0 && isfinite(luck) && old->value > 0))
        return false;
    const enum verdict verdict = policy_judge_level(&change->traits, change->verdict,
                                                    change->ratio * luck, change->threshold, usual);
    if (verdict == change->verdict)
        return false;
    change->verdict = verdict;
    change->is_of_growth = false;
    change->old_value /= luck;
    change->ratio *= luck;
    change->low = change->high = NAN;
    change->threshold = fmax(change->threshold, usual.step - 1);
    return true;
}

void stored_evidence_apply(struct change *change, const struct evidence_request *request)
{
    const char *old_commit = request->old->commit;
    const char *new_commit = request->new->commit;
    struct stored_history *history = request->history;
    if (change->evidence != EVIDENCE_STORED || !old_commit ||
        profile_key(request->old) != profile_key(request->new))
        return;
    const struct pairing *pairing = series_find_pairing(request->series, old_commit);
    bool is_paired = pairing != NULL;
    if (pairing) {
        take_pairing(change, pairing, request->gate);
    } else if (history) {
        const struct timeline_series *line =
            find_line(stored_history_of_new(history, new_commit), request->new, request->series);
        const struct timeline_point *old = find_point(line, old_commit);
        const struct timeline_point *new = find_point(line, new_commit);
        is_paired = old && new &&old < new &&take_chain(change, old, new, request->gate);
    }
    change->is_of_growth &= policy_is_change(change->verdict);
    if (is_paired || !history || change->verdict == VERDICT_UNCHANGED || change->is_of_growth)
        return;
    const struct timeline_series *line =
        find_line(reach(&history->old, history->search, old_commit), request->old, request->series);
    const struct timeline_point *old = find_point(line, old_commit);
    if (old && hold_against_level(change, line, old))
        comparison_warn(request->comparison,
                        "%s is judged against the usual level and noise of the commits up to %.*s, "
                        "not against that one alone",
                        change->job, SHORT_ID_LENGTH, old_commit);
}

void stored_evidence_tell_gaps(struct comparison *comparison, struct stored_history *history,
                               const char *old, const char *new, const struct strlist *job_globs)
{
    const struct lineage *lineage = stored_history_of_new(history, new);
    /* Unless the old side is among the measured ancestors, only the newest step is surely since. */
    size_t first = lineage->count - 1;
    for (size_t i = 0; i < lineage->count; i++)
        first = text_equal(lineage->summaries[i].id, old) ? i + 1 : first;
    for (size_t i = 0; i < lineage->timeline.count; i++) {
        const struct timeline_series *line = &lineage->timeline.series[i];
        if (!job_is_selected(job_globs, line->profile->job))
            continue;
        for (const struct timeline_point *point = line->points; point <= timeline_newest(line);
             point++) {
            if (point->commit < first || point->own.verdict != VERDICT_REGRESSION ||
                !point->own.unmeasured)
                continue;
            const struct change_words words = change_words_at(point, &point->own);
            comparison_warn(comparison, "%s %s worse %s; '%s' finds the commit", line->profile->job,
                            point->own.evidence == EVIDENCE_STORED ? "looks" : "got", words.place,
                            words.command);
        }
    }
}
