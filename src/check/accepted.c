#include "check/accepted.h"

#include <math.h>
#include <stdlib.h>

#include "check/unaccepted.h"
#include "check/words.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

static const char *revision_of(const char *name)
{
    return text_equal(name, PROFILE_WORK) ? "HEAD" : name;
}

static bool covers_any(const struct acceptance *acceptance, const struct comparison *comparison)
{
    bool covers = false;
    for (size_t i = 0; i < comparison->change_count; i++)
        covers |= job_name_matches(acceptance->job_glob, comparison->changes[i].job);
    for (size_t i = 0; i < comparison->remark_count; i++)
        covers |= job_name_matches(acceptance->job_glob, comparison->remarks[i].job);
    return covers;
}

/* A misspelt trailer would otherwise fail the check without a hint. */
static void warn_of_strays(struct comparison *comparison, const struct acceptance_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (!covers_any(&list->items[i], comparison))
            comparison_warn(comparison, "%.*s accepts '%s', which matches no job compared here",
                            SHORT_ID_LENGTH, list->items[i].commit.hex, list->items[i].job_glob);
}

static bool edits_config(const struct run_context *context, const struct object_id *commit)
{
    char *path = path_join(context->prefix, PROJECT_CONFIG);
    char *parent = xformat("%s^", commit->hex);
    const bool is_same = repo_git(NULL, context->repo, NULL,
                                  GIT_ARGS("--literal-pathspecs", "diff-tree", "-r", "--quiet",
                                           parent, commit->hex, "--", path)) == 0;
    free(parent);
    free(path);
    return !is_same;
}

static void accept_edit(struct job_remark *remark, const struct acceptance_list *list,
                        const struct run_context *context)
{
    for (size_t i = 0; i < list->count && remark->needs_acceptance && !remark->accepted; i++)
        if (job_name_matches(list->items[i].job_glob, remark->job) &&
            edits_config(context, &list->items[i].commit))
            remark->accepted = xstrdup(list->items[i].reason);
}

/* What one stretch loses, a later one may win back, and what several lose adds up. */
static void settle(struct comparison *comparison, struct change *change,
                   const struct unaccepted *rest, const struct acceptance *acceptance)
{
    const struct change *worse = NULL;
    const char *range = NULL;
    bool has_gain = false, is_in_doubt = false;
    double ratio = 1, threshold = change->threshold;
    size_t timed = 0;
    for (size_t i = 0; i < rest->parts.change_count; i++) {
        const struct change *part = &rest->parts.changes[i];
        if (!change_is_of_same_series(part, change))
            continue;
        if (part->verdict == VERDICT_REGRESSION &&
            (!worse || change_severity(part) > change_severity(worse))) {
            worse = part;
            range = rest->ranges.items[i];
        }
        ratio *= part->ratio;
        threshold = fmax(threshold, part->threshold); /* a looser one may have been accepted */
        timed += part->evidence != EVIDENCE_EXACT;
        has_gain |= part->verdict == VERDICT_IMPROVEMENT;
        is_in_doubt |= part->verdict == VERDICT_UNKNOWN;
    }
    const bool is_won_back =
        worse && has_gain && !worse->note && !worse->is_of_growth &&
        policy_judge(&worse->traits, ratio, worse->threshold) <= VERDICT_IMPROVEMENT;
    const bool has_crept =
        !worse && !change->is_slight &&
        policy_judge(&change->traits, ratio, threshold * sqrt(fmax((double)timed, 1))) ==
            VERDICT_REGRESSION;
    char *subject = verdict_subject(change);
    if (worse && !is_won_back)
        comparison_warn(comparison,
                        "an acceptance covers only what its commit changed, and %s got worse in "
                        "%s too (%s)",
                        subject, range,
                        worse->note ? worse->note : number_change(worse->ratio).text);
    else if (has_crept)
        comparison_warn(comparison,
                        "an acceptance covers only what its commit changed, and the other commits "
                        "together made %s worse too (%s)",
                        subject, number_change(ratio).text);
    else
        replace_string(&change->accepted, acceptance->reason);
    if (change->accepted && is_in_doubt)
        comparison_warn(comparison, "noise hid what the commits that are not accepted did to %s",
                        subject);
    free(subject);
}

static int accept_job(struct comparison *comparison, const struct unaccepted_request *request)
{
    struct unaccepted rest;
    const int result = unaccepted_compare(&rest, request);
    if (rest.has_gaps)
        comparison_warn(comparison,
                        "%s has no result at some commits next to an accepted one, so the "
                        "acceptance covers those too",
                        request->job);
    for (size_t i = 0; i < comparison->change_count && !result; i++) {
        struct change *change = &comparison->changes[i];
        if (change->verdict == VERDICT_REGRESSION && text_equal(change->job, request->job))
            settle(comparison, change, &rest, acceptance_find(request->acceptances, request->job));
    }
    unaccepted_free(&rest);
    return result;
}

int accepted_apply(struct comparison *comparison, const struct gate_request *request,
                   const char *old, const char *new)
{
    if (comparison_verdict(comparison) != VERDICT_REGRESSION)
        return 0;
    const struct run_context *context = request->context;
    struct acceptance_list list = {0};
    struct names jobs = {0};
    char *range = xformat("%s..%s", revision_of(old), revision_of(new));
    int result = acceptance_read_range(&list, context->store, context->repo, GIT_ARGS(range));
    for (size_t i = 0; i < comparison->remark_count; i++)
        accept_edit(&comparison->remarks[i], &list, context);
    for (size_t i = 0; i < comparison->change_count; i++)
        if (comparison->changes[i].verdict == VERDICT_REGRESSION &&
            acceptance_find(&list, comparison->changes[i].job))
            names_intern(&jobs, comparison->changes[i].job);
    for (size_t i = 0; i < jobs.list.count && !result; i++)
        result = accept_job(
            comparison, &(struct unaccepted_request){request, &list, jobs.list.items[i], old, new});
    if (comparison_verdict(comparison) == VERDICT_REGRESSION)
        warn_of_strays(comparison, &list);
    names_free(&jobs);
    acceptance_list_free(&list);
    free(range);
    return result;
}
