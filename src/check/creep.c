#include "check/creep.h"

#include <stdlib.h>

#include "check/accepted.h"
#include "run/test_jobs.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

static void note_creep(struct comparison *out, const struct change *whole, const char *since)
{
    struct change *change = comparison_find_change(out, whole);
    if (!change) {
        change = comparison_add_change(
            out, &(struct profile_header){.job = whole->job, .collector = whole->collector},
            &(struct series){whole->name, whole->metric, whole->unit, whole->traits});
        change->new_value = whole->new_value;
    }
    change->verdict = VERDICT_REGRESSION;
    replace_string(&change->accepted, NULL);
    free(change->breach);
    change->breach = xformat("%s since %s, where the limit is %g%%",
                             whole->note ? "a timeout" : number_change(whole->ratio).text, since,
                             100 * whole->threshold);
}

static void take_findings(struct comparison *out, const struct comparison *whole,
                          const struct rule *rule)
{
    const char *since = ((const struct rule_settings *)rule->options.values)->since;
    bool is_in_doubt = !whole->change_count;
    for (size_t i = 0; i < whole->change_count; i++) {
        const struct change *change = &whole->changes[i];
        if (change->verdict == VERDICT_REGRESSION && !change->accepted)
            note_creep(out, change, since);
        is_in_doubt |= change->verdict == VERDICT_UNKNOWN;
    }
    if (is_in_doubt)
        comparison_warn(out, "%s: the change since %s could not be judged, as %s", rule->origin,
                        since, whole->change_count ? "noise hid it" : "nothing there compares");
}

/* `jobs` are copies of those that have the rule. */
static int judge_rule(struct comparison *out, const struct gate_request *request,
                      struct job_list *jobs, const struct rule *rule, const struct target *new)
{
    const struct repo *repo = request->context->repo;
    const char *since = ((const struct rule_settings *)rule->options.values)->since;
    struct object_id tag;
    if (repo_resolve(&tag, repo, since) < 0)
        return error_prefix("%s: 'since' (a clone may need 'git fetch --tags')", rule->origin);
    if (text_equal(tag.hex, new->name))
        return 0;
    if (repo_git(NULL, repo, NULL,
                 GIT_ARGS("merge-base", "--is-ancestor", tag.hex,
                          *new->head.hex ? new->head.hex : "HEAD")) < 0) {
        comparison_warn(out, "%s: %s is no ancestor of %s, so the rule does not apply%s",
                        rule->origin, since, new->label, repo_shallow_hint(repo));
        return 0;
    }
    struct rule_set focused = *jobs->items->rules;
    struct strlist globs = {0};
    struct comparison whole = {0};
    struct gate_request part = *request;
    focused.focus = rule;
    for (size_t i = 0; i < jobs->count; i++) {
        jobs->items[i].rules = &focused;
        jobs->items[i].former = NULL;
        strlist_add(&globs, jobs->items[i].full_name);
    }
    part.jobs = jobs;
    part.job_globs = &globs;
    part.keeps_rules = true;
    int result = revisions_compare_named(&whole, &part, tag.hex, new->name);
    if (!result && (result = accepted_apply(&whole, &part, tag.hex, new->name)) == 0)
        take_findings(out, &whole, rule);
    comparison_free(&whole);
    strlist_free(&globs);
    return result;
}

/* Running a collector that gives none of the rule's series would be in vain. */
static bool is_concerned(const struct comparison *comparison, const struct job *job,
                         const struct rule *rule)
{
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (job_covers(job, change->job) &&
            rule_matches(rule, &(struct series){change->name, change->metric, change->unit}) &&
            (text_equal(change->collector, job->collector->about.name) ||
             text_equal(change->collector, "import")))
            return true;
    }
    return false;
}

int creep_judge(struct comparison *out, const struct gate_request *request,
                const struct job_list *jobs, const struct target *new)
{
    struct job_list chosen = {.items = xcalloc(jobs->count, sizeof(struct job))};
    int result = 0;
    for (size_t first = 0, end = 0; first < jobs->count; first = end) {
        const struct rule_set *rules = jobs->items[first].rules;
        while (end < jobs->count && jobs->items[end].rules == rules)
            end++;
        for (size_t i = 0; i < rules->count && !result; i++) {
            const struct rule *rule = &rules->items[i];
            chosen.count = 0;
            for (size_t j = first; j < end && options_given(&rule->options, "since"); j++)
                if (is_concerned(out, &jobs->items[j], rule))
                    chosen.items[chosen.count++] = jobs->items[j];
            if (chosen.count)
                result = judge_rule(out, request, &chosen, rule, new);
        }
    }
    free(chosen.items);
    return result;
}
