#include "site/range.h"

#include <stdlib.h>

#include "history/cache.h"
#include "util/error.h"
#include "util/text.h"
#include "vcs/commit_walk.h"

/* As many as the log judges a commit among. */
enum { OLDER_MEASURED_COMMITS = 30 };

struct span {
    struct object_id newest, oldest;
    int64_t count;
};

static int find_span(struct span *out, const struct commit_range_request *request)
{
    const struct walk_spec spec = {.revisions = request->revisions,
                                   .limit = request->limit ? request->limit : -1,
                                   .first_parent = true};
    struct commit_walk walk;
    int result = commit_walk_start(&walk, request->repo, &spec);
    while (result >= 0 && (result = commit_walk_next(&walk)) > 0) {
        if (out->count++ == 0)
            out->newest = walk.id;
        out->oldest = walk.id;
    }
    commit_walk_end(&walk);
    return result;
}

static bool has_selected_job(const struct commit_summary *summary, const struct strlist *globs)
{
    for (size_t i = 0; i < summary->count; i++)
        if (job_is_selected(globs, summary->profiles[i].job))
            return true;
    return false;
}

/* Counts none unless the span is one unbroken line, which a range with several tips is not. */
static int count_older(int64_t *out, const struct span *span,
                       const struct commit_range_request *request)
{
    const struct walk_spec spec = {.revisions = (const char *const[]){span->newest.hex, NULL},
                                   .limit = -1,
                                   .first_parent = true};
    struct summary_cache *cache = summary_cache_open(request->history, request->cache_folder);
    struct commit_walk walk;
    int result = commit_walk_start(&walk, request->repo, &spec);
    size_t measured = 0;
    for (int64_t count = 1; result >= 0 && measured < OLDER_MEASURED_COMMITS; count++) {
        result = commit_walk_next(&walk);
        if (result <= 0 || (count == span->count && !text_equal(walk.id.hex, span->oldest.hex)))
            break;
        if (count <= span->count)
            continue;
        struct commit_summary summary = {0};
        result = summary_cache_get(&summary, cache, walk.id.hex);
        if (result >= 0 && has_selected_job(&summary, request->job_globs)) {
            measured++;
            *out = count - span->count;
        }
        summary_free(&summary);
    }
    commit_walk_end(&walk);
    summary_cache_close(cache);
    return result < 0 ? result : 0;
}

int site_range_load(struct commit_range *out, size_t *first,
                    const struct commit_range_request *request)
{
    struct span span = {0};
    int64_t older = 0;
    *out = (struct commit_range){0};
    *first = 0;
    if (find_span(&span, request) < 0 || (span.count && count_older(&older, &span, request) < 0))
        return ERROR_FAILED;
    if (!older)
        return commit_range_load(out, request);

    struct commit_range_request longer = *request;
    longer.revisions = (const char *const[]){span.newest.hex, NULL};
    longer.limit = span.count + older;
    const int result = commit_range_load(out, &longer);
    for (size_t i = 0; i < out->count; i++)
        if (text_equal(out->sources[i].commit, span.oldest.hex))
            *first = i;
    return result;
}
