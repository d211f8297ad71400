#include "site/model.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "site/forge.h"
#include "util/hash.h"
#include "util/text.h"

uint64_t site_job_id(const char *job, const char *collector, const char *machine)
{
    return hash_text(hash_text(hash_text(HASH_START, job), collector), machine);
}

uint64_t site_series_id(const struct profile_summary *profile, const struct series_summary *series)
{
    const uint64_t job = site_job_id(profile->job, profile->collector, NULL);
    return hash_text(hash_text(job, series->name), series->metric);
}

const struct timeline_point *site_newest(const struct timeline_series *line)
{
    return &line->points[line->count - 1];
}

char *site_series_name(const struct profile_summary *profile, const struct series_summary *series)
{
    const char *rest = text_after(profile->job, series->name);
    const bool is_job = rest && (!*rest || *rest == '[');
    return is_job ? xstrdup(profile->job) : xformat("%s: %s", profile->job, series->name);
}

struct site_change site_change_at(const struct timeline_series *line, size_t point)
{
    const struct timeline_point *at = &line->points[point];
    if (at->marks.is_step)
        return (struct site_change){at, at->marks.step_ratio, CHANGE_STEP};
    if (at->marks.drift_span)
        return (struct site_change){at, at->marks.drift_ratio, CHANGE_DRIFT};
    return (struct site_change){
        at, point && !at->is_break ? summary_ratio(at[-1].series, at->series) : NAN, CHANGE_PLAIN,
        point && at[-1].series->is_slight && at->series->is_slight};
}

double site_change_size(const struct site_change *change)
{
    const struct traits *traits = &change->point->series->traits;
    return change->ratio >= 0 && !change->is_slight
               ? policy_weight(policy_severity(traits, change->ratio, false),
                               policy_evidence(traits, false))
               : -1;
}

struct site_change site_recent_change(const struct site *site, const struct timeline_series *line)
{
    struct site_change best = {site_newest(line), NAN, CHANGE_PLAIN};
    for (size_t i = line->count; i-- > 0 && line->points[i].commit >= site->first_recent;) {
        const struct site_change change = site_change_at(line, i);
        const bool is_larger =
            best.kind == CHANGE_PLAIN || site_change_size(&change) > site_change_size(&best);
        if (i == line->count - 1 || (change.kind != CHANGE_PLAIN && is_larger))
            best = change;
    }
    return best;
}

static void summarise(struct site *site)
{
    site->summaries = xcalloc(site->commits.count, sizeof(*site->summaries));
    for (size_t i = site->commits.count; i-- > 0;) {
        const struct view_source *source = &site->commits.sources[i];
        if (!source->profile_count)
            continue;
        if (++site->measured_count <= SITE_RECENT_COMMITS)
            site->first_recent = i;
        summary_make(&site->summaries[i], source->profiles, source->profile_count);
    }
}

static void group_series(struct site *site)
{
    struct names ids = {0};
    for (size_t i = 0; i < site->timeline.count; i++) {
        const struct timeline_series *line = &site->timeline.series[i];
        if (site_newest(line)->series->traits.is_detail)
            continue;
        const uint64_t id = site_series_id(line->profile, site_newest(line)->series);
        char *name = xformat("%" PRIx64, id);
        const size_t number = names_intern(&ids, name);
        struct site_series *series =
            number < site->series_count
                ? &site->series[number]
                : ARRAY_PUSH(site->series, site->series_count, site->series_capacity);
        series->id = id;
        series->lines = array_reserve(series->lines, &series->capacity, series->count + 1,
                                      sizeof(struct timeline_series *));
        series->lines[series->count++] = line;
        site->has_machines |=
            !text_equal(line->profile->machine, site->timeline.series[0].profile->machine);
        free(name);
    }
    names_free(&ids);
}

int site_open(struct site *out, const struct site_request *request)
{
    *out = (struct site){.request = request,
                         .range = {.revisions = request->revisions,
                                   .limit = request->limit,
                                   .starts_at_measured = true}};
    char *remote = repo_git_line(request->repo, GIT_ARGS("remote", "get-url", "origin"));
    out->forge = forge_commit_prefix(remote);
    free(remote);
    return commit_range_list(&out->commits, request->repo, request->history, &out->range);
}

void site_trace_series(struct site *site)
{
    commit_range_finish(&site->commits, &site->range);
    summarise(site);
    timeline_build(&site->timeline, site->summaries, site->commits.count);
    group_series(site);
}

void site_free(struct site *site)
{
    for (size_t i = 0; i < site->series_count; i++)
        free(site->series[i].lines);
    free(site->series);
    timeline_free(&site->timeline);
    for (size_t i = 0; site->summaries && i < site->commits.count; i++)
        summary_free(&site->summaries[i]);
    free(site->summaries);
    commit_range_free(&site->commits);
    free(site->forge);
}
