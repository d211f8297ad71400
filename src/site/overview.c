/* The front page, and the list of all commits. */
#include <stdlib.h>

#include "site/cells.h"
#include "site/pages.h"
#include "site/sparkline.h"
#include "timeline/change_words.h"
#include "util/number.h"
#include "util/text.h"

enum { FRONT_COMMITS = 15 };
/* One commit's series leave room for other commits, and old news leaves room for the rest. */
enum { ROWS_PER_COMMIT = 3, SETTLED_COMMITS = 8, OPEN_JOBS = 10 };

static const struct event *heaviest_of(const struct site_commit *commit, enum event_kind kind)
{
    for (size_t i = 0; i < commit->event_count; i++)
        if (commit->events[i]->kind == kind)
            return commit->events[i];
    return NULL;
}

static void add_events_of_commit(struct page *page, size_t commit, enum event_kind kind)
{
    const struct site_commit *own = &page->site->pages[commit];
    size_t count = 0;
    for (size_t i = 0; i < own->event_count; i++)
        if (own->events[i]->kind == kind && ++count <= ROWS_PER_COMMIT)
            events_add_row(page, own->events[i], EVENTS_TODAY);
    if (count <= ROWS_PER_COMMIT)
        return;
    cell_open_commit_row(page, commit);
    svg_open(&page->html, "td", "grey");
    svg_attribute(&page->html, "colspan", "5");
    page_textf(page, "span", NULL, "and %zu more series at", count - ROWS_PER_COMMIT);
    link_commit(page, commit, NULL);
    page_close(page);
    page_close(page);
}

static void open_section(struct page *page, const char *id, const char *heading)
{
    svg_open(&page->html, "section", NULL);
    svg_attribute(&page->html, "id", id);
    page_text(page, "h2", NULL, heading);
}

/* All live regressions are listed, the worst first. Of other events, the newest are. */
static size_t add_events(struct page *page, enum event_kind kind, const char *id,
                         const char *heading)
{
    const struct site *site = page->site;
    const struct event **leaders = xcalloc(site->commits.count, sizeof(struct event *));
    size_t count = 0;
    for (size_t commit = site->commits.count; commit-- > site->first;) {
        const struct event *leader = heaviest_of(&site->pages[commit], kind);
        if (leader)
            leaders[count++] = leader;
    }
    if (kind == EVENT_WORSE)
        qsort(leaders, count, sizeof(struct event *), event_compare_weights);
    const size_t shown = kind == EVENT_WORSE || count < SETTLED_COMMITS ? count : SETTLED_COMMITS;
    if (count) {
        open_section(page, id, heading);
        events_open_table(page, EVENTS_TODAY);
        for (size_t i = 0; i < shown; i++)
            add_events_of_commit(page, leaders[i]->point->commit, kind);
        page_close_table(page);
        if (shown < count)
            page_textf(page, "p", "grey", "The series' pages list those of %zu older commit%s.",
                       count - shown, text_plural(count - shown));
        page_close(page);
    }
    free(leaders);
    return count;
}

static void add_job(struct page *page, const struct job_status *job)
{
    const struct site *site = page->site;
    const struct profile_summary *profile = job->profile;
    const bool has_machines = site->status.machine_count > 1 && *profile->machine;
    const bool is_failing = job->state == JOB_FAILING;
    svg_open(&page->html, "tr", NULL);
    svg_open(&page->html, "td", "name");
    page_text(page, "span", NULL, profile->job);
    page_textf(page, "span", "grey", "%s%s%s", profile->collector, has_machines ? " on " : "",
               has_machines ? profile->machine : "");
    page_close(page);
    svg_open(&page->html, "td", "cause");
    job_add_state(page, job);
    svg_content(&page->html,
                site->commits.sources[is_failing ? job->first_failure : job->newest].subject);
    page_close(page);
    page_text(page, "td", "remarks grey", is_failing ? job_failure(profile) : "");
    page_close(page);
}

static bool is_listed(const struct site *site, const struct job_status *job, bool wants_failing)
{
    return job->state != JOB_CURRENT && job->newest >= site->first &&
           (job->state == JOB_FAILING) == wants_failing;
}

static void add_jobs(struct page *page, bool wants_failing, const char *id, const char *heading)
{
    const struct status *status = &page->site->status;
    const char *const headings[] = {"Job", "State", "", NULL};
    size_t count = 0;
    for (size_t i = 0; i < status->job_count; i++) {
        if (!is_listed(page->site, &status->jobs[i], wants_failing))
            continue;
        if (count == 0) {
            open_section(page, id, heading);
            page_open_table(page, "jobs", headings);
        } else if (count == OPEN_JOBS) {
            page_close_table(page);
            page_open_fold(page, "more", "More jobs", false);
            page_open_table(page, "jobs", headings);
        }
        add_job(page, &status->jobs[i]);
        count++;
    }
    if (!count)
        return;
    page_close_table(page);
    if (count > OPEN_JOBS)
        page_close(page);
    page_close(page);
}

static void add_track_state(struct page *page, const struct track *track)
{
    svg_open(&page->html, "td", "remarks");
    job_add_state(page, track->job);
    if (track->job->state == JOB_CURRENT && track_has_ended(track)) {
        svg_content(&page->html, "last seen at ");
        link_commit(page, track_newest(track)->commit, track->job->profile);
    }
    const struct event *worst = NULL;
    const struct event *unlike = NULL;
    for (size_t i = 0; i < track->event_count; i++) {
        const struct event *event = &track->events[i];
        if (event->kind == EVENT_WORSE && (!worst || event->weight > worst->weight))
            worst = event;
        if (event->kind == EVENT_UNLIKE)
            unlike = event;
    }
    if (worst) {
        events_add_amount(page, worst);
        events_add_place(page, worst);
    }
    if (unlike) {
        page_text(page, "span", "grey", "job changed at");
        link_commit(page, unlike->point->commit, NULL);
    }
    page_close(page);
}

static void add_track(struct page *page, const struct track *track)
{
    const struct timeline_point *newest = track_newest(track);
    svg_open(&page->html, "tr", NULL);
    svg_attribute(&page->html, "data-words", newest->profile->collector);
    cell_series(page, newest->profile, newest->series);
    svg_open(&page->html, "td", NULL);
    sparkline_add(&page->html, track, page->site->first);
    page_close(page);
    if (track->job->state == JOB_FAILING || track_has_ended(track)) {
        page_text(page, "td", "number grey", "none");
        page_text(page, "td", NULL, "");
    } else {
        cell_value(page, newest->series);
    }
    add_track_state(page, track);
    page_close(page);
}

static void add_series(struct page *page)
{
    const struct status *status = &page->site->status;
    open_section(page, "series", "Series");
    page_open_table(page, "series",
                    (const char *const[]){"Series", "Trend", ">Newest", "", "", NULL});
    for (size_t i = 0; i < status->track_count; i++)
        add_track(page, &status->tracks[i]);
    page_close_table(page);
    page_close(page);
}

static void add_news(struct page *page)
{
    if (!add_events(page, EVENT_WORSE, "worse", "Worse now")) {
        open_section(page, "worse", "Worse now");
        page_text(page, "p", NULL, "No regression in these commits is open.");
        page_close(page);
    }
    add_jobs(page, true, "failing", "Failing");
    add_events(page, EVENT_UNLIKE, "changed", "Changed jobs");
    add_jobs(page, false, "ended", "No longer measured");
    add_events(page, EVENT_MENDED, "mended", "Mended");
    add_events(page, EVENT_ACCEPTED, "accepted", "Accepted");
    add_events(page, EVENT_BETTER, "better", "Better");
}

static void add_outcomes(struct page *page, size_t commit)
{
    const struct commit_summary *summary = page->site->pages[commit].summary;
    size_t failed = 0;
    for (size_t i = 0; i < summary->count; i++)
        failed += summary->profiles[i].outcome != OUTCOME_OK;
    if (failed)
        page_textf(page, "td", "worse", "%zu of %zu failed", failed, summary->count);
    else if (summary->count)
        page_textf(page, "td", "grey", "%zu profile%s", summary->count,
                   text_plural(summary->count));
    else
        page_text(page, "td", "grey", "not measured");
}

static void add_heaviest_change(struct page *page, const struct site_commit *commit,
                                enum verdict verdict)
{
    for (size_t i = 0; i < commit->event_count; i++) {
        const struct timeline_point *point = commit->events[i]->point;
        if (commit->events[i]->kind == EVENT_UNLIKE || point->change.verdict != verdict)
            continue;
        const struct change_words words = change_words_of(point);
        char *name = site_series_name(point->profile, point->series);
        svg_open(&page->html, "div", NULL);
        page_textf(page, "span", verdict == VERDICT_REGRESSION ? "worse" : "better", "%s %s %s",
                   name, point->series->metric, words.amount);
        page_text(page, "span", "grey", words.place);
        page_close(page);
        free(name);
        return;
    }
}

static void add_commit(struct page *page, size_t commit)
{
    const struct site_commit *own = &page->site->pages[commit];
    cell_open_commit_row(page, commit);
    cell_commit(page, commit, NULL);
    cell_subject(page, commit);
    page_text(page, "td", "grey", number_date(own->source.time).text);
    add_outcomes(page, commit);
    /* A large gain in one series must not hide a loss in another. */
    svg_open(&page->html, "td", "remarks");
    add_heaviest_change(page, own, VERDICT_REGRESSION);
    add_heaviest_change(page, own, VERDICT_IMPROVEMENT);
    page_close(page);
    page_close(page);
}

static void add_commits(struct page *page, size_t limit)
{
    const struct site *site = page->site;
    size_t shown = 0;
    page_open_table(
        page, "commits",
        (const char *const[]){"Commit", "Subject", "Date", "Results", "Largest changes", NULL});
    for (size_t commit = site->commits.count; commit-- > site->first && shown++ < limit;) {
        const struct site_commit *own = &site->pages[commit];
        add_commit(page, commit);
        for (size_t i = own->merged_count; i-- > 0 && shown++ < limit;)
            add_commit(page, own->first_merged + i);
    }
    page_close_table(page);
}

int overview_write(struct site_files *files, const struct site *site)
{
    const struct commit_range *commits = &site->commits;
    struct page page;
    page_open(&page, site, files, SITE_FRONT_PAGE, NULL);
    page_text(&page, "h1", NULL, site->request->title);
    page_textf(&page, "p", "grey", "%zu series over %zu measured commit%s, from %s to %s.",
               site->series_count, site->measured_count, text_plural(site->measured_count),
               number_date(commits->sources[site->first].time).text,
               number_date(commits->sources[commits->count - 1].time).text);
    page_search(&page, "Search series and commits", true);
    add_news(&page);
    if (site->series_count)
        add_series(&page);
    open_section(&page, "commits", "Newest commits");
    add_commits(&page, FRONT_COMMITS);
    return page_save(&page);
}

int commit_list_write(struct site_files *files, const struct site *site)
{
    struct page page;
    page_open(&page, site, files, PAGE_COMMITS, "Commits");
    page_text(&page, "h1", NULL, "Commits");
    page_search(&page, "Search by subject, id, author, tag or date", false);
    add_commits(&page, SIZE_MAX);
    return page_save(&page);
}
