#include "site/cells.h"

#include <math.h>
#include <stdlib.h>

#include "util/number.h"

void cell_open_commit_row(struct page *page, size_t commit)
{
    const struct view_source *source = &page->site->commits.sources[commit];
    char *words =
        xformat("%s %.*s", source->commit, (int)strcspn(source->author, "<"), source->author);
    svg_open(&page->html, "tr", NULL);
    svg_attribute(&page->html, "data-words", words);
    free(words);
}

void cell_commit(struct page *page, size_t commit, const struct profile_summary *job)
{
    const struct view_source *source = &page->site->commits.sources[commit];
    svg_open(&page->html, "td", "id");
    if (page->site->commits.summaries[commit].count)
        page_link(page, NULL, page_of_job(source->commit, job).text, source->label);
    else
        svg_content(&page->html, source->label);
    page_close(page);
}

void cell_subject(struct page *page, size_t commit)
{
    const struct view_source *source = &page->site->commits.sources[commit];
    svg_open(&page->html, "td", "name");
    if (source->tags)
        page_textf(page, "b", NULL, "(%s)", source->tags);
    svg_content(&page->html, source->subject);
    page_close(page);
}

void cell_value(struct page *page, const struct series_summary *series)
{
    const struct size_median *top = &series->points[0];
    page_text(page, "td", "number", number_human(top->median, series->unit).text);
    if (isnan(top->size))
        page_text(page, "td", NULL, "");
    else
        page_textf(page, "td", "grey", "at %s%s%s", number_exact(top->size).text,
                   *series->class_name ? ", " : "", series->class_name);
}

void cell_change(struct page *page, const struct timeline_point *point,
                 struct timeline_change change)
{
    const char *word = change.verdict == VERDICT_REGRESSION ? "worse" : "better";
    const bool is_plain = change.verdict == VERDICT_UNCHANGED;
    svg_open(&page->html, "td", "number");
    page_text(page, is_plain ? "span" : "b", is_plain ? "grey" : word,
              isinf(change.ratio) ? "from 0" : number_change(change.ratio).text);
    page_close(page);

    struct strlist remarks = {0};
    if (!is_plain)
        strlist_add(&remarks, word);
    if (change.kind == TIMELINE_STEP)
        strlist_add(&remarks, "step");
    if (change.kind == TIMELINE_DRIFT)
        strlist_take(&remarks, xformat("drift over %zu commits", point->marks.drift_span));
    if (point->old_class)
        strlist_take(&remarks, xformat("was %s", point->old_class));
    if (view_find_acceptance(&page->site->commits.sources[point->commit], point->profile->job))
        strlist_add(&remarks, "accepted");
    char *text = strlist_join(&remarks, ", ");
    page_text(page, "td", "grey", text);
    free(text);
    strlist_free(&remarks);
}
