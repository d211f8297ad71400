#include "run/ancestors.h"

#include "policy/policy.h"

enum {
    CLOCK_SKEW_COMMITS = 8, /* commits may be dated before their parents */
    SEARCHED_COMMITS_MAX = 10000,
    LINKS_PER_TIE = 5,
    TIE_SEARCH_MAX = 200, /* measured commits */
};

bool ancestors_read_profile(struct profile *out, const struct run_context *context,
                            const char *commit, const struct job *job)
{
    struct catalog catalog = {0};
    *out = (struct profile){0};
    catalog_read(&catalog, context->store, commit);
    const struct profile *stored = job_find_stored(&catalog, job, context->machine);
    const bool is_read = stored && stored->outcome.kind == OUTCOME_OK &&
                         store_read(out, context->store, stored->header.id) == 0 &&
                         out->header.commit;
    catalog_free(&catalog);
    return is_read;
}

bool ancestors_find_measured(struct profile *out, const struct run_context *context,
                             const char *commit, const struct job *job)
{
    struct object_id id;
    size_t too_old = 0;
    *out = (struct profile){0};
    if (!object_id_parse(&id, commit))
        return false;
    for (size_t i = 0; i < SEARCHED_COMMITS_MAX && *id.hex && too_old < CLOCK_SKEW_COMMITS; i++) {
        struct commit read;
        if (commit_read(&read, context->repo, &id) < 0)
            return false; /* the edge of a shallow clone */
        too_old = read.commit_time < store_earliest_commit_time(context->store) ? too_old + 1 : 0;
        const struct object_id parent = read.parent;
        commit_free(&read);
        if (i && ancestors_read_profile(out, context, id.hex, job))
            return true;
        profile_free(out);
        id = parent;
    }
    return false;
}

/* A tie that could not be run counts too, or its base would be tried for ever. */
bool ancestors_is_anchor(const struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        for (size_t j = 0; j < series->pairing_count && series->traits.noise == NOISE_TIMING; j++)
            if (policy_is_change(series->pairings[j].verdict) ||
                (series->pairings[j].is_tie && !series->pairings[j].pairs))
                return true;
    }
    return false;
}

static const struct pairing *find_any(const struct profile *profile, bool is_tie)
{
    for (size_t i = 0; i < profile->series_count; i++)
        for (size_t j = 0; j < profile->series[i].pairing_count; j++)
            if (profile->series[i].pairings[j].is_tie == is_tie)
                return &profile->series[i].pairings[j];
    return NULL;
}

/* A profile that a rewritten commit inherited may name commits of the abandoned history. */
static bool is_ancestor(const struct run_context *context, const char *old, const char *new)
{
    return repo_git(NULL, context->repo, NULL, GIT_ARGS("merge-base", "--is-ancestor", old, new)) ==
           0;
}

bool ancestors_find_anchor(struct object_id *out, const struct run_context *context,
                           const struct profile *base, const struct job *job)
{
    struct profile older = {0};
    const struct profile *profile = base;
    size_t links = 1;
    for (size_t i = 0; i < TIE_SEARCH_MAX; i++, profile = &older) {
        const struct pairing *link = find_any(profile, false);
        const struct pairing *tie = find_any(profile, true);
        if (!object_id_parse(out, profile->header.commit) || !link || ancestors_is_anchor(profile))
            break;
        if (tie) {
            if (links >= LINKS_PER_TIE && is_ancestor(context, tie->base, out->hex))
                object_id_parse(out, tie->base);
            break;
        }
        links += !link->is_identical;
        profile_free(&older);
        if (!ancestors_find_measured(&older, context, out->hex, job))
            break;
    }
    profile_free(&older);
    return links >= LINKS_PER_TIE;
}
