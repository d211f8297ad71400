#include "site/model.h"

#include <inttypes.h>
#include <stdlib.h>

#include "site/forge.h"
#include "site/range.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/text.h"
#include "vcs/commit.h"

/* The newest commits have all their pictures, as far as so many profiles go. */
enum { RECENT_PROFILES = 200 };

uint64_t site_job_id(const char *job, const char *collector, const char *machine)
{
    return hash_text(hash_text(hash_text(HASH_START, job), collector), machine);
}

uint64_t site_series_id(const struct profile_summary *profile, const struct series_summary *series)
{
    const uint64_t job = site_job_id(profile->job, profile->collector, NULL);
    return hash_text(hash_text(job, series->name), series->metric);
}

char *site_series_name(const struct profile_summary *profile, const struct series_summary *series)
{
    return summary_is_named_after_job(profile, series)
               ? xstrdup(profile->job)
               : xformat("%s: %s", profile->job, series->name);
}

int site_compare_points(const void *left, const void *right)
{
    const struct timeline_point *a = *(const struct timeline_point *const *)left;
    const struct timeline_point *b = *(const struct timeline_point *const *)right;
    return (a->commit > b->commit) - (a->commit < b->commit);
}

bool site_has_page(const struct site *site, size_t commit)
{
    const struct site_commit *own = &site->pages[commit];
    return (own->merge == SIZE_MAX ? commit : own->merge) >= site->first && own->summary->count;
}

bool site_has_series(const struct site *site, const struct profile_summary *profile,
                     const struct series_summary *series)
{
    char *key = xformat("%" PRIx64, site_series_id(profile, series));
    const bool has = names_has(&site->series_ids, key);
    free(key);
    return has;
}

static char *series_key(const struct timeline_point *point)
{
    return xformat("%" PRIx64, site_series_id(point->profile, point->series));
}

static void group_series(struct site *site)
{
    for (size_t i = 0; i < site->status.track_count; i++) {
        const struct track *track = &site->status.tracks[i];
        const struct timeline_point *newest = track_newest(track);
        char *key = series_key(newest);
        const size_t number = names_intern(&site->series_ids, key);
        struct site_series *series =
            number < site->series_count
                ? &site->series[number]
                : ARRAY_PUSH(site->series, site->series_count, site->series_capacity);
        series->id = site_series_id(newest->profile, newest->series);
        series->tracks = array_reserve(series->tracks, &series->track_capacity,
                                       series->track_count + 1, sizeof(struct track *));
        series->tracks[series->track_count++] = track;
        free(key);
    }
    for (size_t i = 0; i < site->commits.timeline.count; i++) {
        const struct timeline_series *line = &site->commits.timeline.series[i];
        char *key = series_key(timeline_newest(line));
        size_t number = 0;
        if (names_find(&number, &site->series_ids, key)) {
            struct site_series *series = &site->series[number];
            series->lines = array_reserve(series->lines, &series->capacity, series->count + 1,
                                          sizeof(struct timeline_series *));
            series->lines[series->count++] = line;
        }
        free(key);
    }
}

static int add_merged(struct site *site, const struct merged_commit *merged)
{
    struct names *strings = &site->commits.strings;
    struct object_id id;
    struct commit commit = {0};
    object_id_parse(&id, merged->summary.id);
    if (commit_read(&commit, site->request->range.repo, &id) < 0)
        return ERROR_FAILED;
    id.hex[SHORT_ID_LENGTH] = '\0';
    struct site_commit *merge = &site->pages[merged->merge];
    if (merge->merged_count++ == 0)
        merge->first_merged = site->page_count;
    site->pages[site->page_count++] = (struct site_commit){
        .source = {.label = names_keep(strings, id.hex),
                   .commit = merged->summary.id,
                   .subject = merged->subject,
                   .author = names_keep(strings, commit.author),
                   .time = commit.author_time},
        .summary = &merged->summary,
        .merge = merged->merge,
    };
    commit_free(&commit);
    return 0;
}

static int list_commits(struct site *site)
{
    const struct commit_range *commits = &site->commits;
    site->pages = xcalloc(commits->count + commits->timeline.merged_count, sizeof(*site->pages));
    for (size_t i = 0; i < commits->count; i++)
        site->pages[site->page_count++] =
            (struct site_commit){commits->sources[i], &commits->summaries[i], SIZE_MAX};
    for (size_t i = 0; i < commits->timeline.merged_count; i++)
        if (add_merged(site, &commits->timeline.merged[i]) < 0)
            return ERROR_FAILED;
    return 0;
}

/*
 * Pictures are nearly all of a site's bytes, so old commits where nothing happened get none.
 * `profiles` counts those of the newer pages, and `newer` is the last of these on the same line.
 */
static void plan_page(struct site *site, size_t commit, size_t *profiles, size_t *newer)
{
    struct site_commit *page = &site->pages[commit];
    const struct commit_summary *summary = page->summary;
    page->has_pictures = xcalloc(summary->count, sizeof(*page->has_pictures));
    if (!site_has_page(site, commit))
        return;
    site->measured_count++;
    page->older = SIZE_MAX;
    page->newer = *newer;
    if (*newer != SIZE_MAX)
        site->pages[*newer].older = commit;
    *newer = commit;
    *profiles += summary->count;
    for (size_t i = 0; i < summary->count; i++)
        page->has_pictures[i] =
            site->request->draws_all || *profiles <= RECENT_PROFILES || page->source.tags ||
            (page->merge == SIZE_MAX &&
             status_of_job(&site->status, &summary->profiles[i])->newest_success == commit);
}

static void plan_pages(struct site *site)
{
    size_t profiles = 0;
    size_t newer = SIZE_MAX;
    for (size_t commit = site->commits.count; commit-- > 0;) {
        const struct site_commit *page = &site->pages[commit];
        size_t newer_merged = SIZE_MAX;
        plan_page(site, commit, &profiles, &newer);
        for (size_t i = page->merged_count; i-- > 0;)
            plan_page(site, page->first_merged + i, &profiles, &newer_merged);
    }
}

static void give_pictures(struct site *site, const struct timeline_point *point)
{
    const struct commit_summary *summary = &site->commits.summaries[point->commit];
    site->pages[point->commit].has_pictures[point->profile - summary->profiles] = true;
}

static void add_event(struct site *site, const struct event *event)
{
    struct site_commit *page = &site->pages[event->point->commit];
    page->events = array_reserve(page->events, &page->event_capacity, page->event_count + 1,
                                 sizeof(struct event *));
    page->events[page->event_count++] = event;
    give_pictures(site, event->point);
    give_pictures(site, event->before);
}

static void hand_out_events(struct site *site)
{
    for (size_t i = 0; i < site->status.track_count; i++)
        for (size_t j = 0; j < site->status.tracks[i].event_count; j++)
            add_event(site, &site->status.tracks[i].events[j]);
    for (size_t i = 0; i < site->commits.count; i++)
        if (site->pages[i].event_count)
            qsort(site->pages[i].events, site->pages[i].event_count, sizeof(struct event *),
                  event_compare_weights);
}

int site_open(struct site *out, const struct site_request *request)
{
    *out = (struct site){.request = request};
    char *remote = repo_git_line(request->range.repo, GIT_ARGS("remote", "get-url", "origin"));
    out->forge = forge_commit_prefix(remote);
    free(remote);
    if (site_range_load(&out->commits, &out->first, &request->range) < 0)
        return ERROR_FAILED;
    status_build(&out->status, &out->commits, out->first, request->range.history);
    if (list_commits(out) < 0)
        return ERROR_FAILED;
    group_series(out);
    plan_pages(out);
    hand_out_events(out);
    return 0;
}

void site_free(struct site *site)
{
    for (size_t i = 0; i < site->series_count; i++) {
        free(site->series[i].lines);
        free(site->series[i].tracks);
    }
    free(site->series);
    for (size_t i = 0; i < site->page_count; i++) {
        free(site->pages[i].events);
        free(site->pages[i].has_pictures);
    }
    free(site->pages);
    names_free(&site->series_ids);
    status_free(&site->status);
    commit_range_free(&site->commits);
    free(site->forge);
}
