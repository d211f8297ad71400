#include "check/stored_revisions.h"

#include <stdlib.h>

#include "check/explain.h"
#include "check/inherited_profiles.h"
#include "run/test_jobs.h"
#include "util/file.h"
#include "util/text.h"

/* Keeps the profiles that came from `perf import`, and that no job can measure again. */
static void keep_imported(struct profile_list *profiles, const struct job_list *jobs)
{
    size_t kept = 0;
    for (size_t i = 0; i < profiles->count; i++) {
        const struct profile_header *header = &profiles->items[i].header;
        bool is_imported = text_equal(header->collector, "import");
        for (size_t j = 0; j < jobs->count && is_imported; j++)
            is_imported = !job_covers(&jobs->items[j], header->job) ||
                          !text_equal(jobs->items[j].collector->about.name, header->collector);
        if (is_imported)
            profiles->items[kept++] = profiles->items[i];
        else
            profile_free(&profiles->items[i]);
    }
    profiles->count = kept;
}

/* Returns the number of damaged profiles, or a negative code. */
static int load_side(struct profile_list *profiles, struct comparison *comparison,
                     const struct revisions_request *request, const struct target *target)
{
    const int damaged = history_load(profiles, request->history, target->name, HISTORY_CONFIGURED,
                                     request->job_globs);
    if (damaged < 0)
        return damaged;
    if (request->imported_jobs) {
        keep_imported(profiles, request->rules.jobs);
        for (size_t i = 0; i < profiles->count; i++)
            strlist_add(request->imported_jobs, profiles->items[i].header.job);
        return damaged;
    }
    const int result =
        inherited_profiles_add(profiles, request->context, request->history, request->rules.jobs,
                               target->name, request->job_globs);
    if (!profiles->count)
        comparison_warn(comparison, "%s has no stored profile; 'perf collect %s' makes one",
                        target->label, target->label);
    return result < 0 ? result : damaged;
}

static void compare_in_history(struct comparison *out, struct stored_request sides,
                               const struct revisions_request *request)
{
    const struct run_context *context = request->context;
    char *folder = path_join(context->state, "cache");
    const struct previous_search search = {context->repo, context->store,
                                           summary_cache_open(request->history, folder)};
    struct stored_history history = {&search};
    sides.history = &history;
    stored_compare(out, &sides);
    explain_stored_changes(out, request->context, sides.old, sides.new);
    if (sides.new->count)
        stored_evidence_tell_gaps(out, &history, request->old->name, request->new->name,
                                  request->imported_jobs ? request->imported_jobs
                                                         : request->job_globs);
    stored_history_free(&history);
    summary_cache_close(search.cache);
    free(folder);
}

int stored_revisions_compare(struct comparison *out, bool *lacks_damaged,
                             const struct revisions_request *request)
{
    struct profile_list old = {0};
    struct profile_list new = {0};
    struct stored_request sides = request->rules;
    sides.old = &old;
    sides.new = &new;
    const int old_damaged = load_side(&old, out, request, request->old);
    const int new_damaged =
        old_damaged < 0 ? old_damaged : load_side(&new, out, request, request->new);
    if (new_damaged < 0)
        goto done;
    compare_in_history(out, sides, request);
    for (size_t i = 0; i < out->remark_count; i++) {
        const struct job_remark *remark = &out->remarks[i];
        if ((remark->fate == JOB_NEW && old_damaged) || (remark->fate == JOB_GONE && new_damaged)) {
            comparison_warn(out, "%s was not compared, and its profile may be the damaged one",
                            remark->job);
            *lacks_damaged = true;
        }
    }
done:
    profile_list_free(&old);
    profile_list_free(&new);
    return new_damaged < 0 ? new_damaged : 0;
}
