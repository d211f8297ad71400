#include "check/words.h"

#include <math.h>
#include <stdlib.h>

#include "stats/model.h"
#include "util/number.h"
#include "util/text.h"

char *verdict_subject(const struct change *change)
{
    const char *rest = text_after(change->job, change->name);
    const bool is_job_itself = rest && (!*rest || *rest == '[');
    const bool names_collector =
        !is_job_itself || !(text_equal(change->collector, PROFILE_DEFAULT_COLLECTOR) ||
                            text_equal(change->collector, change->metric));
    return xformat("%s%s%s%s%s %s", change->job, names_collector ? " " : "",
                   names_collector ? change->collector : "", is_job_itself ? "" : " ",
                   is_job_itself ? "" : change->name, change->metric);
}

char *verdict_amount(const struct change *change)
{
    if (isnan(change->low) || change->low == change->high || !isfinite(change->ratio))
        return xformat("%s", number_change(change->ratio).text);
    return xformat("%s (%s to %s)", number_change(change->ratio).text,
                   number_change(change->low).text, number_change(change->high).text);
}

static void add_culprits(struct buffer *text, const struct change *change)
{
    for (size_t i = 0; i < change->culprit_count; i++) {
        const struct culprit *culprit = &change->culprits[i];
        buffer_printf(text, "%s %s (%s -> %s)", i ? "," : "; mostly in", culprit->name,
                      number_human(round(culprit->old_self), change->culprit_unit).text,
                      number_human(round(culprit->new_self), change->culprit_unit).text);
    }
}

static void add_class(struct buffer *text, const char *name, double exponent)
{
    buffer_add_text(text, *name ? model_class_text(name, exponent).text : "no class");
}

static bool has_one_class(const struct change *change)
{
    return text_equal(change->from_class, change->to_class) &&
           !policy_classes_differ(policy_class_order(change->from_class, change->from_exponent),
                                  policy_class_order(change->to_class, change->to_exponent));
}

char *verdict_classes(const struct change *change, const char *arrow)
{
    struct buffer text = {0};
    if (!has_one_class(change)) {
        add_class(&text, change->from_class, change->from_exponent);
        buffer_printf(&text, " %s ", arrow);
        add_class(&text, change->to_class, change->to_exponent);
    } else if (*change->to_class) {
        add_class(&text, change->to_class, change->to_exponent);
    }
    return buffer_detach(&text);
}

static void add_superlinear_lines(struct buffer *text, const struct change *change)
{
    for (size_t i = 0; i < change->superlinear_count; i++) {
        const struct superlinear_line *line = &change->superlinear[i];
        buffer_printf(text, "; %s at %s", line->function, line->file);
        if (line->number)
            buffer_printf(text, ":%u", (unsigned)line->number);
        buffer_add_text(text, " turned ");
        add_class(text, line->class_name, line->exponent);
        if (isfinite(line->projected_share))
            buffer_printf(text, ", which means %s at n = %s",
                          number_change(1 + line->projected_share).text,
                          number_exact(line->projected_size).text);
    }
}

char *verdict_sentence(const struct change *change)
{
    struct buffer text = {0};
    char *subject = verdict_subject(change);
    buffer_printf(&text, "%s: ", subject);
    if (change->is_of_growth && !has_one_class(change)) {
        char *classes = verdict_classes(change, "->");
        buffer_printf(&text, "%s, ", classes);
        free(classes);
    }
    if (isfinite(change->ratio))
        buffer_add_text(&text, number_change(change->ratio).text);
    else if (isnan(change->old_value) && !isnan(change->new_value))
        buffer_add_text(&text, number_human(change->new_value, change->unit).text);
    else if (!isnan(change->new_value))
        buffer_printf(&text, "%s -> %s", number_human(change->old_value, change->unit).text,
                      number_human(change->new_value, change->unit).text);
    if (!isnan(change->size))
        buffer_printf(&text, " at n = %s", number_exact(change->size).text);
    if (change->is_at_smaller_size)
        buffer_add_text(&text, ", though not at the largest size");
    if (change->note)
        buffer_printf(&text, "%s%s", isnan(change->new_value) ? "" : "; ", change->note);
    if (change->breach)
        buffer_printf(&text, "; %s", change->breach);
    add_superlinear_lines(&text, change);
    add_culprits(&text, change);
    if (change->accepted)
        buffer_printf(&text, "; accepted%s%s", *change->accepted ? ": " : "", change->accepted);
    free(subject);
    return buffer_detach(&text);
}

static bool has_culprit(const struct change *change, const char *name)
{
    for (size_t i = 0; i < change->culprit_count; i++)
        if (text_equal(change->culprits[i].name, name))
            return true;
    return false;
}

/* Each caller of a function has it as its culprit. Files that share a symbol are no callers. */
static bool repeats_culprits(const struct change *change, const struct change *earlier)
{
    bool repeats = change->verdict == earlier->verdict && text_equal(change->job, earlier->job) &&
                   text_equal(change->collector, earlier->collector) &&
                   change->traits.scope != SCOPE_FILE;
    for (size_t i = 0; i < change->culprit_count && repeats; i++)
        repeats = has_culprit(earlier, change->culprits[i].name);
    return repeats;
}

char *verdict_listed_sentence(const struct comparison *comparison, size_t index)
{
    struct change change = comparison->changes[index];
    for (size_t i = 0; i < index && change.culprit_count; i++)
        if (repeats_culprits(&change, &comparison->changes[i]))
            change.culprit_count = 0;
    return verdict_sentence(&change);
}

char *verdict_remark(const struct job_remark *remark)
{
    static const char *const words[] = {
        [JOB_NEW] = "new",
        [JOB_GONE] = "gone",
        [JOB_FAILS] = "fails on the new side",
        [JOB_FAILS_BOTH] = "fails on both sides",
        [JOB_INCOMPARABLE] = "not compared",
        [JOB_LOOSENED] = "judged less strictly",
    };
    const bool is_plain =
        !remark->collector || text_equal(remark->collector, PROFILE_DEFAULT_COLLECTOR);
    struct buffer text = {0};
    buffer_printf(&text, "%s%s%s: %s: %s", remark->job, is_plain ? "" : " ",
                  is_plain ? "" : remark->collector, words[remark->fate], remark->reason);
    if (remark->accepted)
        buffer_printf(&text, "; accepted%s%s", *remark->accepted ? ": " : "", remark->accepted);
    else if (remark->needs_acceptance)
        buffer_printf(&text,
                      "; to accept that, put 'Perf-Accept: %s' in the commit that edits the config",
                      remark->job);
    return buffer_detach(&text);
}

bool verdict_shows_output(const struct comparison *comparison, size_t index)
{
    const struct job_remark *remark = &comparison->remarks[index];
    const bool is_repeat = index && job_fate_is_error(remark[-1].fate) &&
                           text_equal(remark->output, remark[-1].output);
    return job_fate_is_error(remark->fate) && remark->output && *remark->output && !is_repeat;
}

char *verdict_headline(const struct comparison *comparison)
{
    size_t counts[VERDICT_COUNT] = {0};
    size_t accepted = 0;
    for (size_t i = 0; i < comparison->change_count; i++)
        ++*(comparison->changes[i].accepted ? &accepted : &counts[comparison->changes[i].verdict]);
    const struct {
        size_t count;
        const char *word;
    } parts[] = {{counts[VERDICT_REGRESSION], "worse"},
                 {accepted, "accepted"},
                 {counts[VERDICT_UNKNOWN], "hidden by noise"},
                 {counts[VERDICT_IMPROVEMENT], "better"}};
    struct buffer text = {0};
    buffer_printf(&text, "%s: ", verdict_name(comparison_verdict(comparison)));
    if (comparison->change_count)
        buffer_printf(&text, "%zu series compared", comparison->change_count);
    else
        buffer_add_text(&text, "nothing could be compared");
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].count)
            buffer_printf(&text, ", %zu %s", parts[i].count, parts[i].word);
    bool is_weakened = false;
    for (size_t i = 0; i < comparison->remark_count; i++)
        is_weakened |= remark_blocks(&comparison->remarks[i]);
    if (is_weakened)
        buffer_add_text(&text, "; the config was weakened");
    if (comparison_has_error(comparison))
        buffer_add_text(&text, "; a job fails");
    return buffer_detach(&text);
}

static void list_wrappers(struct strlist *cautions, const struct change *change)
{
    for (size_t i = 0; i < change->culprit_count; i++) {
        if (!change->culprits[i].may_be_wrapper)
            continue;
        char *hint = xformat("if %s only allocates for its callers, list it under the memory "
                             "collector's 'wrappers:' to see which of them changed",
                             change->culprits[i].name);
        if (!strlist_has(cautions, hint))
            strlist_add(cautions, hint);
        free(hint);
    }
}

static void list_noise(struct strlist *cautions, const struct comparison *comparison)
{
    const struct change *hidden = NULL;
    bool has_counted = false;
    size_t count = 0;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        has_counted |= text_equal(change->metric, "instructions");
        if (change->verdict == VERDICT_UNKNOWN && !change->is_excused && count++ == 0)
            hidden = change;
    }
    if (!hidden)
        return;
    char *subject = verdict_subject(hidden);
    struct buffer text = {0};
    buffer_printf(&text, "noise hid the answer for %s", subject);
    if (count > 1)
        buffer_printf(&text, " and %zu more", count - 1);
    buffer_printf(&text, "; give it more time with --budget, or a wider --threshold%s",
                  has_counted ? "" : ", or use the instructions collector");
    strlist_take(cautions, buffer_detach(&text));
    free(subject);
}

void verdict_list_cautions(struct strlist *cautions, const struct comparison *comparison)
{
    strlist_add_list(cautions, &comparison->warnings);
    for (size_t i = 0; i < comparison->change_count; i++)
        list_wrappers(cautions, &comparison->changes[i]);
    double widest = 0;
    bool has_stored_timings = false;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        widest = fmax(widest, change->threshold);
        has_stored_timings |=
            change->evidence == EVIDENCE_STORED && change->traits.noise == NOISE_TIMING;
    }
    if (widest >= 2)
        strlist_take(cautions,
                     xformat("the threshold is %g%%; if you meant %g%%, write the percent sign",
                             widest * 100, widest));
    if (has_stored_timings)
        strlist_add(
            cautions,
            "these are stored timings, taken at different moments, so they get a wider threshold "
            "(1.5x; --threshold sets another); a plain 'perf check' runs configured jobs now, and "
            "sees smaller changes");
    else if (comparison->change_count && comparison_verdict(comparison) == VERDICT_UNKNOWN)
        list_noise(cautions, comparison);
}
