/* A comparison as a comment on a pull request. */
#include "verdict/report.h"

#include <math.h>
#include <stdlib.h>

#include "util/number.h"
#include "util/text.h"
#include "verdict/causes.h"
#include "verdict/overview.h"

void verdict_add_escaped(struct buffer *out, char *text)
{
    struct buffer clean = {0};
    text_add_clean(&clean, text);
    for (const char *at = buffer_text(&clean); *at; at++) {
        if (strchr("<&@", *at))
            buffer_printf(out, "&#%d;%s", *at, *at == '@' ? "&#8203;" : "");
        else
            buffer_printf(out, "%s%c", strchr("\\`*_[]|~#$!", *at) ? "\\" : "", *at);
    }
    buffer_free(&clean);
    free(text);
}

static void add_cell(struct buffer *out, char *text)
{
    buffer_add_text(out, "| ");
    verdict_add_escaped(out, text);
    buffer_add_char(out, ' ');
}

static void add_row(struct buffer *out, const struct change *change)
{
    const char *bold = change->verdict == VERDICT_REGRESSION && !change->accepted ? "**" : "";
    add_cell(out, verdict_subject(change));
    add_cell(out, xstrdup(isnan(change->size) ? "" : number_exact(change->size).text));
    add_cell(out, xstrdup(number_human(change->old_value, change->unit).text));
    add_cell(out, xstrdup(number_human(change->new_value, change->unit).text));
    add_cell(out, verdict_amount(change));
    add_cell(out, verdict_classes(change, "→"));
    buffer_printf(out, "| %s%s%s |\n", bold,
                  change->accepted ? "accepted" : verdict_name(change->verdict), bold);
}

static void add_item(struct buffer *out, char *text)
{
    buffer_add_text(out, "- ");
    verdict_add_escaped(out, text);
    buffer_add_char(out, '\n');
}

static void add_causes(struct buffer *out, const struct change *change)
{
    for (size_t i = 0; i < change->causes.count && i < VERDICT_CAUSES_MAX; i++) {
        const struct cause *cause = &change->causes.items[i];
        char *sentence = cause_sentence(cause, change->unit);
        char *origin = cause_origin_sentence(cause);
        buffer_add_text(out, "  ");
        add_item(out, xformat("%s%s%s", sentence, origin ? "; " : "", origin ? origin : ""));
        if (cause->quote.count && cause_has_own_quote(&change->causes, i)) {
            char *quote = strlist_join(&cause->quote, "\n");
            buffer_add_char(out, '\n');
            text_add_clean_lines(out, quote, "        ");
            buffer_add_char(out, '\n');
            free(quote);
        }
        free(origin);
        free(sentence);
    }
}

static void add_table(struct buffer *out, const struct verdict_report *report, bool is_folded)
{
    const struct comparison *comparison = report->comparison;
    buffer_add_text(out, "| series | size ");
    add_cell(out, xstrdup(report->old_label));
    add_cell(out, xstrdup(report->new_label));
    buffer_add_text(out,
                    "| change (95% interval) | class | verdict |\n|---|--:|--:|--:|---|---|---|\n");
    for (size_t i = 0; i < comparison->change_count; i++)
        if (overview_folds(comparison, &comparison->changes[i]) == is_folded)
            add_row(out, &comparison->changes[i]);
    buffer_add_char(out, '\n');
}

/* They come last, so that a page which is cut to a size limit loses only the least of them. */
static void add_tables(struct buffer *out, const struct verdict_report *report)
{
    const size_t folded = overview_count_folded(report->comparison);
    if (report->comparison->change_count > folded)
        add_table(out, report, false);
    if (!folded)
        return;
    buffer_printf(out, "<details><summary>%zu series that show no change</summary>\n\n", folded);
    add_table(out, report, true);
    buffer_add_text(out, "</details>\n");
}

void verdict_add_markdown(struct buffer *out, const struct verdict_report *report)
{
    const struct comparison *comparison = report->comparison;
    size_t *order = overview_order(comparison);
    struct strlist cautions = {0};
    struct suite_list suites;
    buffer_add_text(out, "### Performance: ");
    verdict_add_escaped(out, verdict_headline(comparison));
    buffer_add_text(out, "\n\n");
    const size_t start = out->length;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[order[i]];
        if (change->verdict == VERDICT_REGRESSION)
            add_item(out, verdict_listed_sentence(comparison, order[i]));
        if (causes_belong_in_verdict(change))
            add_causes(out, change);
    }
    free(order);
    for (size_t i = 0; i < comparison->remark_count; i++) {
        add_item(out, verdict_remark(&comparison->remarks[i]));
        if (verdict_shows_output(comparison, i)) {
            /* Indented code, unlike a fence, cannot be closed by the text in it. */
            buffer_add_char(out, '\n');
            text_add_clean_lines(out, comparison->remarks[i].output, "      ");
            buffer_add_char(out, '\n');
        }
    }
    overview_list_suites(&suites, comparison);
    for (size_t i = 0; i < suites.count; i++)
        add_item(out, overview_suite_sentence(&suites.items[i]));
    free(suites.items);
    verdict_list_cautions(&cautions, comparison);
    for (size_t i = 0; i < cautions.count; i++)
        add_item(out, xformat("Note: %s", cautions.items[i]));
    strlist_free(&cautions);
    buffer_add_text(out, out->length > start ? "\n" : "");
    add_tables(out, report);
}
