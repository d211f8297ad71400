#include "site/excerpt.h"

#include <stdlib.h>

static size_t find_start(const struct site *site, const struct site_series *series)
{
    size_t start = site->first;
    for (size_t i = 0; i < series->track_count; i++) {
        const struct track *track = series->tracks[i];
        for (size_t j = 1; j < track->count && track->points[j - 1]->commit < start; j++)
            if (track->points[j]->commit >= site->first)
                start = track->points[j - 1]->commit;
    }
    return start;
}

static int compare_jobs(const struct profile_summary *a, const struct profile_summary *b)
{
    const int order = strverscmp(a->job, b->job);
    return order ? order : strcmp(a->collector, b->collector);
}

/* A commit's profiles are in the order of their jobs and collectors. */
void excerpt_keep_job(struct commit_summary *summary, const struct profile_summary *like)
{
    size_t low = 0;
    for (size_t high = summary->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (compare_jobs(&summary->profiles[middle], like) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    size_t end = low;
    while (end < summary->count && compare_jobs(&summary->profiles[end], like) == 0)
        end++;
    summary->profiles = low < end ? summary->profiles + low : NULL;
    summary->count = end - low;
}

/* The points before the start are copied too, as a drift may have begun at one of them. */
static void add_line(struct excerpt *excerpt, struct timeline_point *copies,
                     const struct timeline_series *line)
{
    size_t skipped = 0;
    for (size_t i = 0; i < line->count; i++) {
        const struct timeline_point *point = &line->points[i];
        copies[i] = *point;
        skipped += point->commit < excerpt->start;
        copies[i].commit = point->commit < excerpt->start ? 0 : point->commit - excerpt->start;
        if (point->change.base)
            copies[i].change.base = copies + (point->change.base - line->points);
        if (point->own.base)
            copies[i].own.base = copies + (point->own.base - line->points);
    }
    if (skipped == line->count)
        return;
    struct timeline_series *copy = &excerpt->timeline.series[excerpt->timeline.count++];
    *copy = *line;
    copy->points = copies + skipped;
    copy->count -= skipped;
}

static void add_merged(struct excerpt *excerpt, const struct site *site,
                       const struct profile_summary *like)
{
    const struct timeline *whole = &site->commits.timeline;
    excerpt->timeline.merged = excerpt->merged =
        xcalloc(whole->merged_count, sizeof(*excerpt->merged));
    for (size_t i = 0; i < whole->merged_count; i++) {
        struct merged_commit copy = whole->merged[i];
        excerpt_keep_job(&copy.summary, like);
        if (copy.merge < site->first || !copy.summary.count)
            continue;
        copy.merge -= excerpt->start;
        excerpt->merged[excerpt->timeline.merged_count++] = copy;
    }
}

void excerpt_make(struct excerpt *out, const struct site *site, const struct site_series *series)
{
    const struct commit_range *commits = &site->commits;
    const size_t start = find_start(site, series);
    const size_t count = commits->count - start;
    size_t point_count = 0;
    for (size_t i = 0; i < series->count; i++)
        point_count += series->lines[i]->count;
    *out = (struct excerpt){
        .start = start,
        .count = count,
        .sources = xmemdup(commits->sources + start, count, sizeof(*out->sources)),
        .summaries = xmemdup(commits->summaries + start, count, sizeof(*out->summaries)),
        .timeline.series = xcalloc(series->count, sizeof(*out->timeline.series)),
        .points = xcalloc(point_count, sizeof(*out->points)),
    };
    out->timeline.commits = out->summaries;
    for (size_t i = 0; i < count; i++)
        excerpt_keep_job(&out->summaries[i], series->lines[0]->profile);
    add_merged(out, site, series->lines[0]->profile);
    for (size_t i = 0, used = 0; i < series->count; used += series->lines[i++]->count)
        add_line(out, out->points + used, series->lines[i]);
}

void excerpt_free(struct excerpt *excerpt)
{
    free(excerpt->sources);
    free(excerpt->summaries);
    free(excerpt->timeline.series);
    free(excerpt->merged);
    free(excerpt->points);
}
