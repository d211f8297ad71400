#include "cli/results.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/result.h"
#include "stats/model.h"
#include "util/number.h"
#include "util/table.h"
#include "util/text.h"

enum { BRIEF_OTHERS_MAX = 2 };

static struct sparkline sparkline_for(const struct results *results, const struct result *result)
{
    return result->line && results->style->has_sparklines
               ? sparkline_of(result->line, result->point)
               : (struct sparkline){""};
}

static enum style style_of_verdict(enum verdict verdict)
{
    static const enum style styles[VERDICT_COUNT] = {[VERDICT_UNCHANGED] = STYLE_FAINT,
                                                     [VERDICT_IMPROVEMENT] = STYLE_GREEN,
                                                     [VERDICT_UNKNOWN] = STYLE_YELLOW,
                                                     [VERDICT_REGRESSION] = STYLE_RED};
    return styles[verdict];
}

static enum verdict verdict_of(const struct result *result)
{
    return result->pairing && !result->line ? result->pairing->verdict : result->point->own.verdict;
}

/* The same thing's CPU time, if `result` is an elapsed time. A busy machine disturbs that less. */
static bool find_cpu(struct result *cpu, const struct results *results, const struct result *result)
{
    const struct profile_summary *profile = result->profile;
    for (size_t i = 0; text_equal(result->series->metric, "wall") && i < profile->series_count; i++)
        if (text_equal(profile->series[i].metric, "cpu") &&
            text_equal(profile->series[i].name, result->series->name)) {
            *cpu = result_at(results, (size_t)(profile - results->summary->profiles), i);
            return true;
        }
    return false;
}

/* Whether the pairs say more of CPU time than of elapsed time, and that may be all that moved. */
static bool find_stand_in(struct result *cpu, const struct results *results,
                          const struct result *result)
{
    if (policy_is_change(verdict_of(result)) || !result->pairing ||
        !find_cpu(cpu, results, result) || !cpu->pairing || verdict_of(cpu) == VERDICT_UNKNOWN)
        return false;
    const double excess = log(result->pairing->ratio / cpu->pairing->ratio);
    return verdict_of(result) == VERDICT_UNKNOWN
               ? excess <= result->pairing->error
               : policy_is_change(verdict_of(cpu)) && fabs(excess) <= result->pairing->error;
}

static struct change_words words_of(const struct result *result)
{
    if (!result->pairing || result->line)
        return change_words_at(result->point, &result->point->own);
    const struct pairing_summary *pairing = result->pairing;
    struct change_words words =
        change_words_amount(pairing->verdict, EVIDENCE_PAIRED, pairing->ratio);
    if (policy_is_change(pairing->verdict) && result->series->point_count > 1 &&
        pairing->size < result->series->points[0].size)
        change_words_add_size(&words, pairing->size);
    return words;
}

/* A row's own change, as it is printed. */
struct amount {
    char text[sizeof((struct change_words){0}.amount) + sizeof(" (cpu)")];
    enum style style;
};

static struct amount amount_of(const struct results *results, const struct result *result)
{
    struct result cpu;
    const bool is_of_cpu = find_stand_in(&cpu, results, result);
    const struct result *shown = is_of_cpu ? &cpu : result;
    struct amount amount = {.style = style_of_verdict(verdict_of(shown))};
    snprintf(amount.text, sizeof(amount.text), "%s%s", words_of(shown).amount,
             is_of_cpu ? " (cpu)" : "");
    return amount;
}

static bool is_marked(const struct result *result)
{
    return result->point->change.kind != TIMELINE_PLAIN || result->point->breach;
}

static enum style style_of_marks(const struct result *result)
{
    return result->point->breach ? STYLE_RED : style_of_verdict(result->point->change.verdict);
}

/* "step", "drift +22% over 10 commits", a broken limit, several, or "". A step in a gap says where
 * it may be. */
static char *describe_marks(const struct result *result)
{
    const struct timeline_change drift = timeline_drift(result->point);
    const struct breach_text breach = change_words_breach(result->point);
    struct buffer text = {0};
    if (result->point->marks.is_step) {
        const struct change_words words = words_of(result);
        const bool has_place = *words.place && !text_equal(words.place, breach.text);
        buffer_printf(&text, "step%s%s", has_place ? " " : "", has_place ? words.place : "");
    }
    if (drift.base) {
        const struct change_words words = change_words_at(result->point, &drift);
        buffer_printf(&text, "%sdrift %s %s", text.length ? ", " : "", words.amount, words.place);
    }
    if (*breach.text)
        buffer_printf(&text, "%s%s", text.length ? ", " : "", breach.text);
    return buffer_detach(&text);
}

/* The commands that would tell more of this commit's results, each once. */
static void list_commands(struct strlist *commands, const struct results *results)
{
    for (size_t i = 0; results->context && i < results->summary->count; i++) {
        const struct profile_summary *profile = &results->summary->profiles[i];
        if (!results_want_profile(results, profile))
            continue;
        for (size_t j = 0; j < profile->series_count; j++) {
            if (!results_want_series(results, &profile->series[j]))
                continue;
            const struct result result = result_at(results, i, j);
            struct result cpu;
            const struct timeline_point *point =
                !is_marked(&result) && find_stand_in(&cpu, results, &result) ? cpu.point
                                                                             : result.point;
            if (point->change.verdict == VERDICT_UNCHANGED)
                continue;
            const struct change_words words = change_words_of(point);
            if (*words.command && !strlist_has(commands, words.command))
                strlist_add(commands, words.command);
        }
    }
}

static bool has_new_class(const struct result *result)
{
    const struct timeline_change *own = &result->point->own;
    if (own->evidence == EVIDENCE_PAIRED && own->kind == TIMELINE_PLAIN)
        return false;
    return result->old && *result->old->class_name && *result->series->class_name &&
           !text_equal(result->old->class_name, result->series->class_name);
}

static struct class_text class_of(const struct result *result)
{
    const struct series_summary *usual =
        result->line ? timeline_usual_class(result->line, result->point) : result->series;
    return model_class_text(usual->class_name, usual->exponent);
}

/* Where a busy machine has cost elapsed time its class, that of CPU time is the one to show. */
static struct class_text stand_in_class(const struct results *results, const struct result *result)
{
    struct class_text out = {""};
    struct result cpu;
    if (find_cpu(&cpu, results, result) && *cpu.series->class_name)
        snprintf(out.text, sizeof(out.text), "%.30s (cpu)", class_of(&cpu).text);
    return out;
}

static struct class_text old_class_of(const struct result *result)
{
    return result->point->old_class
               ? model_class_text(result->point->old_class, result->point->old_exponent)
               : model_class_text(result->old->class_name, result->old->exponent);
}

static struct number_text value_of(const struct result *result)
{
    return number_human(result->series->points[0].median, result->series->unit);
}

/* The label omits the time collector, the job's own name, the metric wall and our machine. */
static char *label_of(const struct results *results, const struct profile_summary *profile,
                      const struct series_summary *series)
{
    struct buffer label = {0};
    buffer_add_text(&label, profile->job);
    if (!text_equal(profile->collector, PROFILE_DEFAULT_COLLECTOR) &&
        !(series && text_equal(series->metric, profile->collector)))
        buffer_printf(&label, " %s", profile->collector);
    if (series && !summary_is_named_after_job(profile, series))
        buffer_printf(&label, " %s", series->name);
    if (series && !text_equal(series->metric, "wall"))
        buffer_printf(&label, " %s", series->metric);
    if (*profile->machine && !text_equal(profile->machine, results->style->machine))
        buffer_printf(&label, " on %s", profile->machine);
    return buffer_detach(&label);
}

static void start_row(struct table *table, const struct results *results,
                      const struct result *result)
{
    const char *class_label = model_class_label(result->series->class_name);
    const double size = result->series->points[0].size;
    char *label = label_of(results, result->profile, result->series);
    table_end_row(table);
    table_add(table, STYLE_PLAIN, label);
    table_add(table, STYLE_BOLD, value_of(result).text);
    const struct amount amount = amount_of(results, result);
    table_add(table, amount.style, amount.text);
    if (result->point->old_class || has_new_class(result))
        table_addf(table, result->point->old_class ? STYLE_YELLOW : STYLE_FAINT, "%s, was %s",
                   class_of(result).text, old_class_of(result).text);
    else
        table_add(table, STYLE_CYAN,
                  *class_label ? class_of(result).text : stand_in_class(results, result).text);
    if (isnan(size))
        table_add(table, STYLE_PLAIN, "");
    else
        table_addf(table, STYLE_FAINT, "n = %s", number_exact(size).text);
    if (results->style->has_sparklines)
        table_add(table, STYLE_PLAIN, sparkline_for(results, result).text);
    char *marks = describe_marks(result);
    table_add(table, style_of_marks(result), marks);
    free(marks);
    free(label);
}

/* A further metric of the same thing shares its row. */
static void extend_row(struct table *table, const struct result *result)
{
    const enum style style =
        is_marked(result) ? style_of_marks(result) : style_of_verdict(verdict_of(result));
    struct buffer cell = {0};
    char *marks = describe_marks(result);
    buffer_printf(&cell, "%s %s", result->series->metric, value_of(result).text);
    if (verdict_of(result) != VERDICT_UNCHANGED)
        buffer_printf(&cell, " %s", words_of(result).amount);
    if (*marks)
        buffer_printf(&cell, " %s", marks);
    free(marks);
    table_add(table, style, buffer_text(&cell));
    buffer_free(&cell);
}

static void add_profile_rows(struct table *table, const struct results *results, size_t index)
{
    const struct profile_summary *profile = &results->summary->profiles[index];
    const bool shares_rows = !results->style->metrics || !results->style->metrics->count;
    const char *row_name = NULL;
    for (size_t i = 0; i < profile->series_count; i++) {
        if (!results_want_series(results, &profile->series[i]))
            continue;
        const struct result result = result_at(results, index, i);
        if (shares_rows && text_equal(row_name, result.series->name))
            extend_row(table, &result);
        else
            start_row(table, results, &result);
        row_name = result.series->name;
    }
    if (profile->outcome != OUTCOME_OK) {
        char *label = label_of(results, profile, NULL);
        table_add_line(table, STYLE_RED, "%s  failed: %s", label, profile->reason);
        free(label);
    }
}

void results_add_lines(struct buffer *out, const struct results *results)
{
    struct table table = {
        .alignment = "lrr", .indent = 4, .use_colour = results->style->use_colour};
    struct strlist notes = {0};
    for (size_t i = 0; i < results->summary->count; i++)
        if (results_want_profile(results, &results->summary->profiles[i]))
            add_profile_rows(&table, results, i);
    results_list_notes(&notes, results);
    for (size_t i = 0; i < notes.count; i++)
        table_add_line(&table, STYLE_YELLOW, "note: %s", notes.items[i]);
    struct strlist commands = {0};
    list_commands(&commands, results);
    for (size_t i = 0; i < commands.count; i++)
        table_add_line(&table, STYLE_FAINT, "to tell more: %s", commands.items[i]);
    table_render(out, &table);
    strlist_free(&commands);
    strlist_free(&notes);
}

static void add_brief_marks(struct buffer *out, const struct results *results,
                            const struct result *result)
{
    char *marks = describe_marks(result);
    if (*marks)
        terminal_addf(out, results->style->use_colour, style_of_marks(result), " %s", marks);
    free(marks);
}

/* The first series that is shown leads. Among functions, the costliest one does. */
static size_t find_leading_series(const struct results *results,
                                  const struct profile_summary *profile)
{
    const struct series_summary *series = profile->series;
    size_t lead = 0;
    while (lead < profile->series_count && !results_want_series(results, &series[lead]))
        lead++;
    if (lead == profile->series_count || series[lead].traits.scope != SCOPE_FUNCTION)
        return lead;
    for (size_t i = lead + 1; i < profile->series_count; i++)
        if (results_want_series(results, &series[i]) &&
            text_equal(series[i].metric, series[lead].metric) &&
            series[i].points[0].median > series[lead].points[0].median)
            lead = i;
    return lead;
}

/* The series beside a profile's leading one appear only where they are marked. */
static void add_brief_others(struct buffer *out, const struct results *results, size_t index,
                             size_t first)
{
    const struct profile_summary *profile = &results->summary->profiles[index];
    const bool colour = results->style->use_colour;
    size_t marked = 0;
    for (size_t i = 0; i < profile->series_count; i++) {
        if (i == first || !results_want_series(results, &profile->series[i]))
            continue;
        const struct result result = result_at(results, index, i);
        if ((!is_marked(&result) && !result.point->old_class) || marked++ >= BRIEF_OTHERS_MAX)
            continue;
        const bool has_own_name = !text_equal(result.series->name, profile->series[first].name);
        terminal_addf(out, colour, STYLE_FAINT, ", %s%s%s %s",
                      has_own_name ? result.series->name : "", has_own_name ? " " : "",
                      result.series->metric, words_of(&result).amount);
        if (result.point->old_class)
            terminal_addf(out, colour, STYLE_YELLOW, " %s (was %s)", class_of(&result).text,
                          old_class_of(&result).text);
        add_brief_marks(out, results, &result);
    }
    if (marked > BRIEF_OTHERS_MAX)
        terminal_addf(out, colour, STYLE_FAINT, ", and %zu more", marked - BRIEF_OTHERS_MAX);
}

static void add_brief_profile(struct buffer *out, const struct results *results, size_t index)
{
    const struct profile_summary *profile = &results->summary->profiles[index];
    const bool colour = results->style->use_colour;
    const size_t first = find_leading_series(results, profile);
    const bool has_value = profile->outcome == OUTCOME_OK && first < profile->series_count;
    if (!has_value && profile->outcome == OUTCOME_OK)
        return;
    char *label = label_of(results, profile, has_value ? &profile->series[first] : NULL);
    terminal_addf(out, colour, STYLE_FAINT, " | %s ", label);
    free(label);
    if (!has_value) {
        terminal_add(out, colour, STYLE_RED, outcome_name(profile->outcome));
        return;
    }
    const struct result result = result_at(results, index, first);
    terminal_add(out, colour, STYLE_BOLD, value_of(&result).text);
    const struct amount amount = amount_of(results, &result);
    if (*amount.text)
        terminal_addf(out, colour, amount.style, " %s", amount.text);
    if (*result.series->class_name)
        terminal_addf(out, colour, result.point->old_class ? STYLE_YELLOW : STYLE_CYAN, " %s",
                      class_of(&result).text);
    else if (*stand_in_class(results, &result).text)
        terminal_addf(out, colour, STYLE_CYAN, " %s", stand_in_class(results, &result).text);
    if (result.point->old_class)
        terminal_addf(out, colour, STYLE_YELLOW, " (was %s)", old_class_of(&result).text);
    add_brief_marks(out, results, &result);
    const struct sparkline sparkline = sparkline_for(results, &result);
    if (*sparkline.text)
        buffer_printf(out, " %s", sparkline.text);
    const char *difference = results_previous(results, index)->difference;
    if (difference)
        terminal_addf(out, colour, STYLE_YELLOW, " (not compared: %s changed)", difference);
    add_brief_others(out, results, index, first);
}

void results_add_brief(struct buffer *out, const struct results *results)
{
    for (size_t i = 0; i < results->summary->count; i++)
        if (results_want_profile(results, &results->summary->profiles[i]))
            add_brief_profile(out, results, i);
    struct strlist commands = {0};
    list_commands(&commands, results);
    for (size_t i = 0; i < commands.count; i++)
        terminal_addf(out, results->style->use_colour, STYLE_FAINT, " | try: %s",
                      commands.items[i]);
    strlist_free(&commands);
}

void results_add_acceptances(struct buffer *out, const struct results *results, bool is_brief)
{
    for (size_t i = 0; results->context && i < results->context->acceptances.count; i++) {
        const struct acceptance *acceptance = &results->context->acceptances.items[i];
        if (!results_want_acceptance(results, acceptance))
            continue;
        const bool is_for_all = text_equal(acceptance->job_glob, ACCEPTANCE_EVERY_JOB);
        buffer_add_text(out, is_brief ? " | " : "    ");
        terminal_addf(out, results->style->use_colour, STYLE_GREEN, "accepted%s%s",
                      *acceptance->reason ? ": " : "", acceptance->reason);
        if (!is_for_all)
            terminal_addf(out, results->style->use_colour, STYLE_FAINT, " (%s)",
                          acceptance->job_glob);
        buffer_add_text(out, is_brief ? "" : "\n");
    }
}
