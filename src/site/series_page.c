/* A series' page: its changes, its history as a picture, and its value at each commit. */
#include <inttypes.h>
#include <stdlib.h>

#include "site/cells.h"
#include "site/excerpt.h"
#include "site/figure.h"
#include "site/pages.h"
#include "util/number.h"

static void add_values(struct page *page, const struct track *track)
{
    const struct site *site = page->site;
    const char *machine = track->job->profile->machine;
    svg_open(&page->html, "section", NULL);
    page_textf(page, "h2", NULL, "Values%s%s", *machine ? " on " : "", machine);
    page_open_table(
        page, "values",
        (const char *const[]){"Commit", "Subject", "Date", ">Value", "", ">Change", "", NULL});
    for (size_t i = track->count; i-- > 0 && track->points[i]->commit >= site->first;) {
        const struct timeline_point *point = track->points[i];
        cell_open_commit_row(page, point->commit);
        cell_commit(page, point->commit, point->profile);
        cell_subject(page, point->commit);
        page_text(page, "td", "grey", number_date(site->commits.sources[point->commit].time).text);
        cell_value(page, point->series);
        cell_change(page, point);
        page_close(page);
    }
    page_close_table(page);
    page_close(page);
}

static void add_states(struct page *page, const struct site_series *series)
{
    for (size_t i = 0; i < series->track_count; i++) {
        const struct job_status *job = series->tracks[i]->job;
        if (job->state == JOB_CURRENT)
            continue;
        svg_open(&page->html, "p", NULL);
        page_textf(page, "span", NULL, "The job%s%s:", *job->profile->machine ? " on " : "",
                   job->profile->machine);
        job_add_state(page, job);
        page_close(page);
    }
}

static void add_events(struct page *page, const struct site_series *series)
{
    size_t count = 0;
    for (size_t i = 0; i < series->track_count; i++) {
        const struct track *track = series->tracks[i];
        for (size_t j = track->event_count; j-- > 0;) {
            if (count++ == 0) {
                svg_open(&page->html, "section", NULL);
                page_text(page, "h2", NULL, "Changes");
                events_open_table(page, EVENTS_TODAY);
            }
            events_add_row(page, &track->events[j], EVENTS_TODAY);
        }
    }
    if (count) {
        page_close_table(page);
        page_close(page);
    }
}

/* A click on a commit leads to this job in the commit's page. */
static void add_history(struct page *page, const struct site_series *series,
                        struct view_focus focus)
{
    struct excerpt excerpt;
    excerpt_make(&excerpt, page->site, series);
    struct page_path *links = xcalloc(excerpt.count, sizeof(*links));
    for (size_t i = 0; i < excerpt.count; i++) {
        const struct commit_summary *summary = &excerpt.summaries[i];
        const struct page_path path =
            page_of_job(excerpt.sources[i].commit, summary->count ? summary->profiles : NULL);
        links[i] = page_address(page->path.text, path.text);
        if (site_has_page(page->site, excerpt.start + i))
            excerpt.sources[i].link = links[i].text;
    }
    const struct page_path stem = page_path_format(PAGE_SERIES_FOLDER "/%016" PRIx64, series->id);
    const struct figure history = {
        .view = "history",
        .stem = stem.text,
        .input = {.sources = excerpt.sources,
                  .source_count = excerpt.count,
                  .focus = focus,
                  .timeline = &excerpt.timeline},
    };
    figure_add(page, &history);
    free(links);
    excerpt_free(&excerpt);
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
    add_states(&page, series);
    add_history(&page, series, focus);
    page_search(&page, "Search these commits", false);
    add_events(&page, series);
    for (size_t i = 0; i < series->track_count; i++)
        add_values(&page, series->tracks[i]);
    return page_save(&page);
}
