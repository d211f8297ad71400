#include "verdict/report.h"

#include <math.h>
#include <stdlib.h>

#include "util/number.h"
#include "util/table.h"
#include "util/text.h"
#include "verdict/causes.h"
#include "verdict/overview.h"

const char *const verdict_format_names[] = {"text", "markdown", "junit", NULL};

static void add_superlinear_json(struct json *json, const struct superlinear_line *line)
{
    json_open_object(json, NULL);
    json_text(json, "function", line->function);
    json_text(json, "file", line->file);
    json_number(json, "line", line->number ? (double)line->number : NAN);
    json_text(json, "class", line->class_name);
    json_number(json, "exponent", line->exponent);
    json_number(json, "cost", line->cost);
    json_number(json, "projected_size", line->projected_size);
    json_number(json, "projected_share", line->projected_share);
    json_close_object(json);
}

static void add_change_json(struct json *json, const struct change *change)
{
    json_open_object(json, NULL);
    json_text(json, "job", change->job);
    json_text(json, "collector", change->collector);
    json_text(json, "name", change->name);
    json_text(json, "metric", change->metric);
    json_text(json, "unit", change->unit);
    json_text(json, "verdict", verdict_name(change->verdict));
    json_text(json, "basis", isnan(change->threshold) ? NULL : evidence_name(change->evidence));
    json_number(json, "ratio", change->ratio);
    json_number(json, "low", change->low);
    json_number(json, "high", change->high);
    json_number(json, "old", change->old_value);
    json_number(json, "new", change->new_value);
    json_number(json, "size", change->size);
    json_number(json, "threshold", change->threshold);
    json_int(json, "samples", (int64_t)change->samples);
    json_text(json, "from_class", *change->from_class ? change->from_class : NULL);
    json_text(json, "to_class", *change->to_class ? change->to_class : NULL);
    json_number(json, "from_exponent", change->from_exponent);
    json_number(json, "to_exponent", change->to_exponent);
    json_open_array(json, "superlinear");
    for (size_t i = 0; i < change->superlinear_count; i++)
        add_superlinear_json(json, &change->superlinear[i]);
    json_close_array(json);
    json_text(json, "note", change->note);
    json_text(json, "breach", change->breach);
    json_text(json, "accepted", change->accepted);
    json_open_array(json, "functions");
    for (size_t i = 0; i < change->culprit_count; i++) {
        json_open_object(json, NULL);
        json_text(json, "name", change->culprits[i].name);
        json_number(json, "old", change->culprits[i].old_self);
        json_number(json, "new", change->culprits[i].new_self);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

static void add_suites_json(struct json *json, const struct comparison *comparison)
{
    struct suite_list suites;
    overview_list_suites(&suites, comparison);
    json_open_array(json, "suites");
    for (size_t i = 0; i < suites.count; i++) {
        json_open_object(json, NULL);
        json_text(json, "job", suites.items[i].job);
        json_text(json, "collector", suites.items[i].collector);
        json_text(json, "metric", suites.items[i].metric);
        json_int(json, "series", (int64_t)suites.items[i].count);
        json_number(json, "geometric_mean", suites.items[i].ratio);
        json_close_object(json);
    }
    json_close_array(json);
    free(suites.items);
}

void verdict_report_add_json(struct json *json, const struct verdict_report *report)
{
    const struct comparison *comparison = report->comparison;
    struct strlist cautions = {0};
    json_text(json, "verdict", verdict_name(comparison_verdict(comparison)));
    json_int(json, "compared", (int64_t)comparison->change_count);
    json_text(json, "old", report->old_commit ? report->old_commit : report->old_label);
    json_text(json, "new", report->new_commit ? report->new_commit : report->new_label);
    json_open_array(json, "changes");
    for (size_t i = 0; i < comparison->change_count; i++)
        add_change_json(json, &comparison->changes[i]);
    json_close_array(json);
    add_suites_json(json, comparison);
    causes_add_json(json, comparison);
    json_open_array(json, "jobs");
    for (size_t i = 0; i < comparison->remark_count; i++) {
        const struct job_remark *remark = &comparison->remarks[i];
        json_open_object(json, NULL);
        json_text(json, "job", remark->job);
        json_text(json, "collector", remark->collector);
        json_text(json, "state", job_fate_name(remark->fate));
        json_text(json, "reason", remark->reason);
        json_text(json, "output", remark->output);
        json_bool(json, "needs_acceptance", remark->needs_acceptance);
        json_text(json, "accepted", remark->accepted);
        json_close_object(json);
    }
    json_close_array(json);
    verdict_list_cautions(&cautions, comparison);
    json_strings(json, "warnings", &cautions);
    strlist_free(&cautions);
}

static enum style style_of(enum verdict verdict)
{
    static const enum style styles[] = {STYLE_PLAIN, STYLE_GREEN, STYLE_YELLOW, STYLE_RED};
    return styles[verdict];
}

static void add_row(struct table *table, const struct change *change)
{
    const enum style style = change->accepted ? STYLE_PLAIN : style_of(change->verdict);
    char *classes = verdict_classes(change, "->");
    char *subject = verdict_subject(change);
    table_add(table, STYLE_PLAIN, subject);
    table_add(table, STYLE_PLAIN, number_human(change->old_value, change->unit).text);
    table_add(table, STYLE_PLAIN, number_human(change->new_value, change->unit).text);
    table_add(table, style, number_change(change->ratio).text);
    if (change->evidence == EVIDENCE_EXACT && !(change->low < change->high))
        table_add(table, STYLE_FAINT, "exact");
    else
        table_addf(table, STYLE_FAINT, isnan(change->low) ? "%.0s%.0s" : "%s to %s",
                   number_change(change->low).text, number_change(change->high).text);
    table_add(table, style, change->accepted ? "accepted" : verdict_name(change->verdict));
    table_add(table, change->is_of_growth ? style : STYLE_FAINT, classes);
    table_addf(table, STYLE_FAINT, isnan(change->size) ? "%.0s" : "n = %s",
               number_exact(change->size).text);
    table_end_row(table);
    free(subject);
    free(classes);
}

static void add_line(struct buffer *out, bool colour, enum style style, const char *label,
                     char *text)
{
    terminal_addf(out, colour, style, "%s%s", label, text);
    buffer_add_char(out, '\n');
    free(text);
}

static void add_table(struct buffer *out, const struct verdict_report *report, bool colour)
{
    const struct comparison *comparison = report->comparison;
    const size_t folded = report->lists_all ? 0 : overview_count_folded(comparison);
    struct table table = {.alignment = "lrrr", .use_colour = colour};
    struct suite_list suites;
    if (comparison->change_count > folded)
        table_add_headings(&table, (const char *const[]){"", report->old_label, report->new_label,
                                                         "change", "95% interval", NULL});
    for (size_t i = 0; i < comparison->change_count; i++)
        if (!folded || !overview_folds(comparison, &comparison->changes[i]))
            add_row(&table, &comparison->changes[i]);
    table_render(out, &table);
    if (folded)
        add_line(out, colour, STYLE_FAINT, "",
                 xformat("%zu series that show no change are left out; --all lists them", folded));
    overview_list_suites(&suites, comparison);
    for (size_t i = 0; i < suites.count; i++)
        add_line(out, colour, STYLE_PLAIN, "", overview_suite_sentence(&suites.items[i]));
    free(suites.items);
}

static void add_text(struct buffer *out, const struct verdict_report *report, bool colour)
{
    const struct comparison *comparison = report->comparison;
    const size_t start = out->length;
    size_t *order = overview_order(comparison);
    struct strlist cautions = {0};
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[order[i]];
        if (change->verdict == VERDICT_REGRESSION || change->is_of_growth || change->culprit_count)
            add_line(out, colour, change->accepted ? STYLE_PLAIN : style_of(change->verdict), "",
                     verdict_listed_sentence(comparison, order[i]));
        if (causes_belong_in_verdict(change))
            causes_add_text(out, change, VERDICT_CAUSES_MAX, colour);
    }
    free(order);
    for (size_t i = 0; i < comparison->remark_count; i++) {
        const struct job_remark *remark = &comparison->remarks[i];
        const bool fails = job_fate_is_error(remark->fate);
        add_line(out, colour, fails || remark_blocks(remark) ? STYLE_RED : STYLE_PLAIN, "",
                 verdict_remark(remark));
        if (verdict_shows_output(comparison, i))
            text_add_clean_lines(out, remark->output, "    | ");
    }
    if (comparison->change_count) {
        buffer_add_text(out, out->length > start ? "\n" : "");
        add_table(out, report, colour);
        buffer_add_char(out, '\n');
    }
    verdict_list_cautions(&cautions, comparison);
    for (size_t i = 0; i < cautions.count; i++)
        add_line(out, colour, STYLE_YELLOW, "note: ", xstrdup(cautions.items[i]));
    add_line(out, colour, STYLE_BOLD, "", verdict_headline(comparison));
    strlist_free(&cautions);
}

int verdict_report_add(struct buffer *out, const struct verdict_report *report, bool colour)
{
    if (report->format == VERDICT_JUNIT)
        return verdict_add_junit(out, report);
    if (report->format == VERDICT_MARKDOWN)
        verdict_add_markdown(out, report);
    else
        add_text(out, report, colour);
    return 0;
}
