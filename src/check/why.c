#include "check/why.h"

#include <stdlib.h>

#include "check/explain.h"
#include "check/stored.h"
#include "run/ancestors.h"
#include "run/collect.h"
#include "run/test_jobs.h"
#include "util/text.h"

typedef bool job_filter(const struct comparison *so_far, const struct live_request *request,
                        const struct job *job);

static const struct job *find_job(const struct live_request *request, const char *name,
                                  const char *collector)
{
    for (size_t i = 0; i < request->job_count; i++)
        if (text_equal(request->jobs[i]->full_name, name) &&
            (!collector || text_equal(request->jobs[i]->collector->about.name, collector)))
            return request->jobs[i];
    return NULL;
}

static bool is_move_of(const struct change *change, const char *collector)
{
    return text_equal(change->collector, collector) && policy_is_change(change->verdict);
}

static bool has_moved(const struct comparison *comparison, const struct job *job,
                      const char *collector)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (is_move_of(&comparison->changes[i], collector) &&
            job_covers(job, comparison->changes[i].job))
            return true;
    return false;
}

static bool has_count_verdict(const struct comparison *comparison, const struct job *job,
                              enum verdict verdict)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (is_move_of(&comparison->changes[i], "instructions") &&
            comparison->changes[i].verdict == verdict &&
            job_covers(job, comparison->changes[i].job))
            return true;
    return false;
}

/* Whether stored pairs saw the time move in a way that the count did not, as by missed branches. */
static bool has_contrary_time(const struct comparison *so_far, const struct live_request *request,
                              const struct job *job)
{
    const struct job *timed = find_job(request, job->full_name, "time");
    struct profile stored = {0};
    bool is_contrary = false;
    const bool is_read =
        timed && request->context->store &&
        ancestors_read_profile(&stored, request->context, request->new->name, timed);
    for (size_t i = 0; is_read && i < stored.series_count; i++) {
        const struct pairing *pairing = series_find_pairing(&stored.series[i], request->old->name);
        is_contrary |= stored.series[i].traits.noise == NOISE_TIMING && pairing &&
                       policy_is_change(pairing->verdict) &&
                       !has_count_verdict(so_far, job, pairing->verdict);
    }
    profile_free(&stored);
    return is_contrary;
}

static bool needs_time(const struct comparison *so_far, const struct live_request *request,
                       const struct job *job)
{
    return !has_moved(so_far, job, "instructions") || has_contrary_time(so_far, request, job);
}

static bool needs_memory(const struct comparison *so_far, const struct live_request *request,
                         const struct job *job)
{
    return find_job(request, job->full_name, "memory") || has_moved(so_far, job, "time");
}

static bool needs_samples(const struct comparison *so_far, const struct live_request *request,
                          const struct job *job)
{
    (void)request;
    return has_moved(so_far, job, "time");
}

static bool has_exact_lines(const struct profile *profile)
{
    return profile->lines.calls.count && profile->series_count &&
           traits_are_exact(&profile->series[0].traits);
}

/* Exact counts compare across any distance, without the pairing that the gate asks of them. */
static bool use_stored_counts(struct comparison *out, const struct live_request *request,
                              const struct job *job)
{
    const struct target *targets[SIDES] = {request->old, request->new};
    struct profile_list lists[SIDES] = {0};
    bool is_stored = live_can_use_stored(request);
    for (enum side side = 0; is_stored && side < SIDES; side++) {
        struct workspaces workspaces = {.context = request->context, .target = targets[side]};
        struct profile *profile = profile_list_add(&lists[side]);
        is_stored = !text_equal(targets[side]->name, PROFILE_WORK) &&
                    collect_read_current(profile, &workspaces, job) && has_exact_lines(profile) &&
                    pipeline_apply(profile, job->pipeline) == 0;
        job_mark(profile, job);
        workspaces_free(&workspaces);
    }
    if (is_stored) {
        struct options gate;
        job_gate(&gate, job, request->gate);
        stored_compare(out,
                       &(struct stored_request){&lists[SIDE_OLD], &lists[SIDE_NEW], .gate = &gate});
        explain_stored_changes(out, request->context, &lists[SIDE_OLD], &lists[SIDE_NEW]);
        live_keep(request, lists[SIDE_OLD].items, lists[SIDE_NEW].items);
        options_free(&gate);
    }
    for (enum side side = 0; side < SIDES; side++)
        profile_list_free(&lists[side]);
    return is_stored;
}

static int compare_with(struct comparison *out, const struct live_request *request,
                        const struct plugin *collector, job_filter *is_needed)
{
    struct job *borrowed = xcalloc(request->job_count, sizeof(*borrowed));
    const struct job **jobs = xcalloc(request->job_count, sizeof(const struct job *));
    struct live_request part = *request;
    size_t borrowed_count = 0;
    part.jobs = jobs;
    part.job_count = 0;
    for (size_t i = 0; i < request->job_count; i++) {
        const struct job *job = request->jobs[i];
        if (job != find_job(request, job->full_name, NULL) || !job->definition->command ||
            (is_needed && !is_needed(out, request, job)))
            continue;
        /* A whole run of a benchmark program says nothing, as the clock sets its length. */
        if (job->collector->timer && is_needed)
            continue;
        const struct job *own =
            job->collector->timer ? job : find_job(request, job->full_name, collector->name);
        if (own && !own->collector->timer && !job_is_suite(own) &&
            use_stored_counts(out, request, own))
            continue;
        if (!own)
            job_borrow(&borrowed[borrowed_count], job, collector);
        jobs[part.job_count++] = own ? own : &borrowed[borrowed_count++];
    }
    const int result = part.job_count ? live_compare(out, &part) : 0;
    for (size_t i = 0; i < borrowed_count; i++)
        job_return(&borrowed[i]);
    free(jobs);
    free(borrowed);
    return result;
}

static bool profile_has_moved(const struct comparison *comparison, const struct profile *profile)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (is_move_of(&comparison->changes[i], profile->header.collector) &&
            text_equal(comparison->changes[i].job, profile->header.job))
            return true;
    return false;
}

/* Each job keeps the first trees that show a change, or else its first ones. */
static void keep_telling_trees(struct profile_list kept[SIDES], const struct comparison *comparison,
                               const struct profile_list found[SIDES])
{
    for (size_t i = 0; i < found->count; i++) {
        const struct profile *profile = &found->items[i];
        size_t place = 0;
        while (place < kept->count &&
               !text_equal(kept->items[place].header.job, profile->header.job))
            place++;
        if (place < kept->count && (profile_has_moved(comparison, &kept->items[place]) ||
                                    !profile_has_moved(comparison, profile)))
            continue;
        for (enum side side = 0; side < SIDES; side++) {
            if (place == kept[side].count)
                profile_list_add(&kept[side]);
            profile_free(&kept[side].items[place]);
            profile_copy(&kept[side].items[place], &found[side].items[i]);
        }
    }
}

int why_compare(struct comparison *out, const struct live_request *request,
                const struct registry *registry)
{
    static const struct {
        const char *collector;
        job_filter *is_needed;
    } steps[] = {{"instructions", NULL},
                 {"time", needs_time},
                 {"sample", needs_samples},
                 {"memory", needs_memory}};
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(steps) && !result; i++) {
        struct profile_list found[SIDES] = {0};
        struct live_request step = *request;
        step.kept = request->kept ? found : NULL;
        result =
            compare_with(out, &step, plugin_find(registry, PLUGIN_COLLECTOR, steps[i].collector),
                         steps[i].is_needed);
        if (request->kept)
            keep_telling_trees(request->kept, out, found);
        for (enum side side = 0; side < SIDES; side++)
            profile_list_free(&found[side]);
    }
    return result;
}
