#include "check/inherited_profiles.h"

#include "run/test_jobs.h"
#include "util/text.h"
#include "vcs/touch.h"

static bool is_of_job(const struct profile *profile, const struct job *job)
{
    return job_covers(job, profile->header.job) &&
           text_equal(profile->header.collector, job->collector->about.name);
}

static bool has_job(const struct profile_list *profiles, const struct job *job)
{
    for (size_t i = 0; i < profiles->count; i++)
        if (is_of_job(&profiles->items[i], job))
            return true;
    return false;
}

int inherited_profiles_add(struct profile_list *profiles, const struct run_context *context,
                           const struct history *history, const struct job_list *jobs,
                           const char *commit, const struct strlist *job_globs)
{
    struct object_id id;
    if (!object_id_parse(&id, commit))
        return 0;
    const struct strlist *searched = NULL;
    struct profile_list older = {0};
    int result = 0;
    for (size_t i = 0; i < jobs->count && result >= 0; i++) {
        const struct job *job = &jobs->items[i];
        const struct strlist *paths = &job->definition->paths;
        if (!paths->count || has_job(profiles, job))
            continue;
        if (paths != searched) {
            struct object_id latest;
            searched = paths;
            profile_list_free(&older);
            result = touch_find_latest(
                &latest, &(struct watched_paths){context->repo, context->prefix, paths}, &id);
            if (!result && *latest.hex)
                result = history_load(&older, history, latest.hex, HISTORY_CONFIGURED, job_globs);
        }
        for (size_t j = 0; j < older.count; j++)
            if (is_of_job(&older.items[j], job))
                profile_copy(profile_list_add(profiles), &older.items[j]);
    }
    profile_list_free(&older);
    return result < 0 ? result : 0;
}
