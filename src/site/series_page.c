/* A series' page: its changes, its history as a picture, and its value at each commit. */
#include <inttypes.h>
#include <stdlib.h>

#include "site/cells.h"
#include "site/excerpt.h"
#include "site/figure.h"
#include "site/pages.h"
#include "util/number.h"
#include "util/text.h"

static void open_value_row(struct page *page, size_t commit, const struct profile_summary *profile,
                           const struct series_summary *series)
{
    cell_open_commit_row(page, commit);
    cell_commit(page, commit, profile);
    cell_subject(page, commit);
    page_text(page, "td", "grey", number_date(page->site->pages[commit].source.time).text);
    cell_value(page, series);
}

static void add_merged_value(struct page *page, size_t commit, const struct track *track)
{
    const struct timeline_point *like = track_newest(track);
    const uint64_t id = site_series_id(like->profile, like->series);
    struct commit_summary summary = *page->site->pages[commit].summary;
    excerpt_keep_job(&summary, like->profile);
    for (size_t i = 0; i < summary.count; i++) {
        const struct profile_summary *profile = &summary.profiles[i];
        if (profile->outcome != OUTCOME_OK || !text_equal(profile->machine, like->profile->machine))
            continue;
        for (size_t j = 0; j < profile->series_count; j++) {
            if (site_series_id(profile, &profile->series[j]) != id)
                continue;
            open_value_row(page, commit, profile, &profile->series[j]);
            page_close(page);
        }
    }
}

static void add_values(struct page *page, const struct track *track)
{
    const struct site *site = page->site;
    const char *machine = track->job->profile->machine;
    svg_open(&page->html, "section", NULL);
    page_textf(page, "h2", NULL, "Values%s%s", *machine ? " on " : "", machine);
    page_open_table(
        page, "values",
        (const char *const[]){"Commit", "Subject", "Date", ">Value", "", ">Change", "", NULL});
    size_t left = track->count;
    for (size_t commit = site->commits.count; commit-- > site->first;) {
        while (left && track->points[left - 1]->commit == commit) {
            const struct timeline_point *point = track->points[--left];
            open_value_row(page, commit, point->profile, point->series);
            cell_change(page, point);
            page_close(page);
        }
        for (size_t i = site->pages[commit].merged_count; i-- > 0;)
            add_merged_value(page, site->pages[commit].first_merged + i, track);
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
static const char *link_of(struct strlist *links, const struct page *page, const char *commit,
                           const struct commit_summary *summary)
{
    const struct page_path path = page_of_job(commit, summary->count ? summary->profiles : NULL);
    strlist_add(links, page_address(page->path.text, path.text).text);
    return links->items[links->count - 1];
}

static void add_history(struct page *page, const struct site_series *series,
                        struct view_focus focus)
{
    struct excerpt excerpt;
    struct strlist links = {0};
    excerpt_make(&excerpt, page->site, series);
    for (size_t i = 0; i < excerpt.count; i++)
        if (site_has_page(page->site, excerpt.start + i))
            excerpt.sources[i].link =
                link_of(&links, page, excerpt.sources[i].commit, &excerpt.summaries[i]);
    for (size_t i = 0; i < excerpt.timeline.merged_count; i++) {
        struct merged_commit *merged = &excerpt.merged[i];
        merged->link = link_of(&links, page, merged->summary.id, &merged->summary);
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
    strlist_free(&links);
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
    char *title = xformat("%s %s", name, subject->metric);
    struct page page;
    page_open(&page, site, files, page_of_series(series->id).text, title);
    page_text(&page, "h1", NULL, title);
    page_textf(&page, "p", "grey", "From the collector %s; %s is better.", profile->collector,
               subject->traits.higher_is_better ? "higher" : "lower");
    free(title);
    free(name);
    add_states(&page, series);
    add_history(&page, series, focus);
    page_search(&page, "Search these commits", false);
    add_events(&page, series);
    for (size_t i = 0; i < series->track_count; i++)
        add_values(&page, series->tracks[i]);
    return page_save(&page);
}
