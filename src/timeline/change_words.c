#include "timeline/change_words.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "util/number.h"

enum { SHORT_ID = 7 };

struct change_words change_words_amount(enum verdict verdict, enum evidence evidence, double ratio)
{
    static const char *const phrases[] = {"unchanged", "looks better", "not known", "looks worse"};
    const struct number_text number = number_change(ratio);
    const char *text = isinf(ratio) ? "from zero" : ratio == 0 ? "to zero" : number.text;
    if (!policy_is_change(verdict) || evidence == EVIDENCE_STORED)
        text = phrases[verdict];
    else if (isnan(ratio)) /* as after a timeout */
        text = verdict == VERDICT_REGRESSION ? "worse" : "better";
    struct change_words words = {0};
    snprintf(words.amount, sizeof(words.amount), "%.*s", (int)sizeof(words.amount) - 1, text);
    return words;
}

void change_words_add_size(struct change_words *words, double size)
{
    const size_t length = strlen(words->amount);
    snprintf(words->amount + length, sizeof(words->amount) - length, " at n = %.20s",
             number_exact(size).text);
}

struct change_words change_words_gap(const char *old, const char *new, size_t unmeasured)
{
    struct change_words words = {0};
    snprintf(words.place, sizeof(words.place), "somewhere in %.*s..%.*s, %zu not measured",
             SHORT_ID, old, SHORT_ID, new, unmeasured);
    return words;
}

struct breach_text change_words_breach(const struct timeline_point *point)
{
    if (!point->breach)
        return (struct breach_text){""};
    const struct limit_facts facts = summary_limit_facts(point->series);
    return limits_describe(point->breach, &facts, point->series->unit);
}

struct change_words change_words_of(const struct timeline_point *point)
{
    return change_words_at(point, &point->change);
}

struct change_words change_words_at(const struct timeline_point *point,
                                    const struct timeline_change *change)
{
    if (!change->base || !traits_are_judged(&point->series->traits))
        return (struct change_words){0};
    struct change_words words =
        change_words_amount(change->verdict, change->evidence, change->ratio);
    if (change->smaller_size && policy_is_change(change->verdict))
        change_words_add_size(&words, *change->smaller_size);
    const bool has_ids = *point->id && *change->base->id;
    const bool is_in_gap = policy_is_change(change->verdict) && change->unmeasured;
    const bool is_in_doubt =
        change->verdict == VERDICT_UNKNOWN ||
        (change->verdict != VERDICT_UNCHANGED && change->evidence == EVIDENCE_STORED);
    if (change->kind == TIMELINE_DRIFT)
        snprintf(words.place, sizeof(words.place), "over %u commits", point->marks.drift_span);
    else if (is_in_gap && has_ids)
        memcpy(words.place, change_words_gap(change->base->id, point->id, change->unmeasured).place,
               sizeof(words.place));
    else if (change->verdict == VERDICT_REGRESSION)
        memcpy(words.place, change_words_breach(point).text, sizeof(words.place));
    const char *bisect = change->verdict == VERDICT_IMPROVEMENT ? "bisect --better" : "bisect";
    if (has_ids && (is_in_gap || is_in_doubt))
        snprintf(words.command, sizeof(words.command), "perf %s %.*s %.*s",
                 is_in_gap ? bisect : "check", SHORT_ID, change->base->id, SHORT_ID, point->id);
    return words;
}
