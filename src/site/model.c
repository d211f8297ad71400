#include "site/model.h"

#include <inttypes.h>
#include <stdlib.h>

#include "site/forge.h"
#include "util/error.h"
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

char *site_series_name(const struct profile_summary *profile, const struct series_summary *series)
{
    return summary_is_named_after_job(profile, series)
               ? xstrdup(profile->job)
               : xformat("%s: %s", profile->job, series->name);
}

static void group_series(struct site *site)
{
    struct names ids = {0};
    for (size_t i = 0; i < site->commits.timeline.count; i++) {
        const struct timeline_series *line = &site->commits.timeline.series[i];
        if (timeline_newest(line)->series->traits.is_detail)
            continue;
        const uint64_t id = site_series_id(line->profile, timeline_newest(line)->series);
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
            !text_equal(line->profile->machine, site->commits.timeline.series[0].profile->machine);
        free(name);
    }
    names_free(&ids);
}

int site_open(struct site *out, const struct site_request *request)
{
    *out = (struct site){.request = request};
    char *remote = repo_git_line(request->range.repo, GIT_ARGS("remote", "get-url", "origin"));
    out->forge = forge_commit_prefix(remote);
    free(remote);
    if (commit_range_load(&out->commits, &request->range) < 0)
        return ERROR_FAILED;
    for (size_t i = out->commits.count; i-- > 0;)
        if (out->commits.summaries[i].count && ++out->measured_count <= SITE_RECENT_COMMITS)
            out->first_recent = i;
    group_series(out);
    return 0;
}

void site_free(struct site *site)
{
    for (size_t i = 0; i < site->series_count; i++)
        free(site->series[i].lines);
    free(site->series);
    commit_range_free(&site->commits);
    free(site->forge);
}
