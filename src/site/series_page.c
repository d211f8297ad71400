/* A series' page: its history as a picture, and its value at each commit. */
#include <inttypes.h>
#include <stdlib.h>

#include "site/figure.h"
#include "site/page.h"
#include "site/pages.h"
#include "util/number.h"

static void add_values(struct page *page, const struct timeline_series *line)
{
    const struct view_source *sources = page->site->commits.sources;
    const char *machine = line->profile->machine;
    page_textf(page, "h2", NULL, "%s to %s%s%s", sources[line->points[0].commit].label,
               sources[timeline_newest(line)->commit].label, *machine ? " on " : "", machine);
    page_open_table(
        page, "values",
        (const char *const[]){"Commit", "Subject", "Date", ">Value", "", ">Change", "", NULL});
    for (size_t i = line->count; i-- > 0;) {
        const struct timeline_point *point = &line->points[i];
        const size_t commit = point->commit;
        cell_open_commit_row(page, commit);
        cell_commit(page, commit, line->profile);
        cell_subject(page, commit);
        page_text(page, "td", "grey", number_date(sources[commit].time).text);
        cell_value(page, point->series);
        cell_change(page, point, point->change);
        page_close(page);
    }
    page_close_table(page);
}

/* A click on a commit leads to this job in the commit's page. */
static struct page_path link_of(const struct page *page, const struct site_series *series,
                                size_t commit)
{
    const struct profile_summary *job = NULL;
    for (size_t i = 0; i < series->count && !job; i++)
        if (timeline_point_at(series->lines[i], commit))
            job = series->lines[i]->profile;
    return page_address(page->path.text,
                        page_of_job(page->site->commits.sources[commit].commit, job).text);
}

static void add_history(struct page *page, const struct site_series *series,
                        struct view_focus focus)
{
    const size_t count = page->site->commits.count;
    struct view_source *sources = xmemdup(page->site->commits.sources, count, sizeof(*sources));
    struct page_path *links = xcalloc(count, sizeof(*links));
    for (size_t i = 0; i < count; i++) {
        links[i] = link_of(page, series, i);
        sources[i].link = page->site->commits.summaries[i].count ? links[i].text : NULL;
    }
    const struct page_path stem = page_path_format(PAGE_SERIES_FOLDER "/%016" PRIx64, series->id);
    const struct figure history = {
        .view = "history",
        .stem = stem.text,
        .input = {.sources = sources,
                  .source_count = count,
                  .focus = focus,
                  .timeline = &page->site->commits.timeline},
    };
    figure_add(page, &history);
    free(links);
    free(sources);
}

int series_page_write(struct site_files *files, const struct site *site,
                      const struct site_series *series)
{
    const struct profile_summary *profile = series->lines[0]->profile;
    const struct series_summary *subject = timeline_newest(series->lines[0])->series;
    const struct view_focus focus = {profile->job, profile->collector, subject->name,
                                     subject->metric};
    char *name = site_series_name(profile, subject);
    struct page page;
    page_open(&page, site, files, page_of_series(series->id).text, name);
    page_text(&page, "h1", NULL, name);
    page_textf(&page, "p", "grey", "%s, from %s; %s is better.", subject->metric,
               profile->collector, subject->traits.higher_is_better ? "higher" : "lower");
    free(name);
    add_history(&page, series, focus);
    page_search(&page, "Search these commits", false);
    for (size_t i = series->count; i-- > 0;)
        add_values(&page, series->lines[i]);
    return page_save(&page);
}
