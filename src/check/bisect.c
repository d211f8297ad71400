#include "check/bisect.h"

#include <math.h>
#include <stdlib.h>

#include "check/bisect_log.h"
#include "check/inherited_profiles.h"
#include "check/live.h"
#include "check/stored.h"
#include "util/error.h"
#include "util/file.h"
#include "util/hash.h"
#include "util/number.h"
#include "util/terminal.h"
#include "util/text.h"

/* A step's threshold is this power of the whole ratio: wide enough to be quick, and narrow enough
 * to find the first of several regressions. */
static const double STEP_EXPONENT = 0.25;
static const double STEP_THRESHOLD_LEAST = 0.03, STEP_THRESHOLD_MOST = 0.25;

struct bisection {
    const struct bisect_request *request;
    struct bisect_result *result;
    struct bisect_log log;
    const struct job *job;
    bool trusts_store, has_used_store;
    enum verdict sought; /* a regression, or an improvement */
};

/* How many times worse it got, or how many times better if that is sought. */
static double extent_of(const struct bisection *bisection, const struct change *change)
{
    if (bisection->sought == VERDICT_REGRESSION)
        return change_severity(change);
    struct traits turned = change->traits;
    turned.higher_is_better = !turned.higher_is_better;
    return policy_severity(&turned, change->ratio, change->is_of_growth);
}

static void start_comparison(struct bisect_result *result, const struct object_id *before,
                             const struct object_id *after)
{
    comparison_free(&result->comparison);
    result->before = *before;
    result->after = *after;
}

/* Of the followed job, or of all while there is none. */
static int compare_live(struct bisection *bisection, const struct object_id *before,
                        const struct object_id *after, const struct options *gate)
{
    const struct bisect_request *request = bisection->request;
    struct target old;
    struct target new;
    start_comparison(bisection->result, before, after);
    if (target_of_commit(&old, request->context, before) < 0 ||
        target_of_commit(&new, request->context, after) < 0)
        return ERROR_FAILED;
    const struct live_request live = {request->context,
                                      &old,
                                      &new,
                                      bisection->job ? &bisection->job : request->jobs,
                                      bisection->job ? 1 : request->job_count,
                                      gate};
    return live_compare(&bisection->result->comparison, &live);
}

static bool load_stored(struct profile_list *out, const struct bisect_request *request,
                        const struct object_id *commit)
{
    return history_load(out, request->history, commit->hex, HISTORY_CONFIGURED, NULL) >= 0 &&
           inherited_profiles_add(out, request->context, request->history, request->all_jobs,
                                  commit->hex, NULL) == 0;
}

static int compare_stored(struct bisection *bisection, const struct object_id *before,
                          const struct object_id *after)
{
    const struct bisect_request *request = bisection->request;
    struct profile_list old = {0};
    struct profile_list new = {0};
    start_comparison(bisection->result, before, after);
    const bool is_loaded = load_stored(&old, request, before) && load_stored(&new, request, after);
    char *folder = path_join(request->context->state, "cache");
    const struct previous_search search = {request->context->repo, request->context->store,
                                           summary_cache_open(request->history, folder)};
    struct stored_history history = {&search};
    if (is_loaded)
        stored_compare(&bisection->result->comparison,
                       &(struct stored_request){&old, &new, request->all_jobs, request->gate,
                                                .history = &history});
    stored_history_free(&history);
    summary_cache_close(search.cache);
    free(folder);
    profile_list_free(&old);
    profile_list_free(&new);
    return is_loaded ? 0 : ERROR_FAILED;
}

static bool is_of_job(const struct change *change, const struct job *job)
{
    return text_equal(change->job, job->full_name) &&
           text_equal(change->collector, job->collector->about.name);
}

/* Follows the weightiest sought change of the latest comparison, if one is at least that severe. */
static bool choose_series(struct bisection *bisection, double least)
{
    const struct bisect_request *request = bisection->request;
    const struct comparison *comparison = &bisection->result->comparison;
    struct bisect_log *log = &bisection->log;
    double heaviest = -1;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        for (size_t j = 0; j < request->job_count; j++) {
            if (change->verdict != bisection->sought || !is_of_job(change, request->jobs[j]) ||
                extent_of(bisection, change) <= least ||
                policy_weight(extent_of(bisection, change), change->evidence) <= heaviest)
                continue;
            heaviest = policy_weight(extent_of(bisection, change), change->evidence);
            log->ratio = extent_of(bisection, change);
            bisection->job = request->jobs[j];
            log->job_key = job_key(bisection->job, request->context->machine);
            replace_string(&log->name, change->name);
            replace_string(&log->metric, change->metric);
        }
    }
    return bisection->job != NULL;
}

/* The followed series in the latest comparison, or a timeout of its job; or NULL. */
static const struct change *followed_change(const struct bisection *bisection)
{
    const struct comparison *comparison = &bisection->result->comparison;
    const struct change *found = NULL;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (is_of_job(change, bisection->job) && change->note)
            return change;
        if (is_of_job(change, bisection->job) && text_equal(change->name, bisection->log.name) &&
            text_equal(change->metric, bisection->log.metric))
            found = change;
    }
    return found;
}

static double step_threshold(const struct bisection *bisection)
{
    return fmin(pow(bisection->log.ratio, STEP_EXPONENT) - 1, STEP_THRESHOLD_MOST);
}

/* Returns whether the store could tell. */
static int judge_stored(enum finding *finding, struct bisection *bisection,
                        const struct object_id *base, const struct object_id *commit)
{
    if (!bisection->trusts_store)
        return 0;
    if (compare_stored(bisection, base, commit) < 0)
        return ERROR_FAILED;
    const struct change *change = followed_change(bisection);
    if (!change || comparison_has_error(&bisection->result->comparison))
        return 0;
    if (change->evidence == EVIDENCE_STORED ? bisection->log.ratio < POLICY_PLAIN_SEVERITY
                                            : change->verdict == VERDICT_UNKNOWN)
        return 0;
    const bool is_small = extent_of(bisection, change) < 1 + step_threshold(bisection);
    *finding = change->verdict == bisection->sought && !is_small ? FINDING_BAD : FINDING_GOOD;
    const bool can_tell = *finding == FINDING_BAD || is_small;
    bisection->has_used_store |= can_tell;
    return can_tell;
}

static int judge_live(enum finding *finding, struct bisection *bisection,
                      const struct object_id *base, const struct object_id *commit)
{
    struct options gate;
    job_gate(&gate, bisection->job, bisection->request->gate);
    if (!options_given(&gate, "threshold") && step_threshold(bisection) > STEP_THRESHOLD_LEAST)
        options_set(&gate, options_find(gate.table, "threshold"),
                    number_exact(step_threshold(bisection)).text);
    const int result = compare_live(bisection, base, commit, &gate);
    const struct change *change = followed_change(bisection);
    options_free(&gate);
    if (change && change->verdict == bisection->sought)
        *finding = FINDING_BAD;
    else if (!change || comparison_has_error(&bisection->result->comparison))
        *finding = FINDING_SKIPPED;
    else if (change->verdict ==
             VERDICT_UNKNOWN) /* then the nearer end; the confirmation checks it */
        *finding =
            extent_of(bisection, change) > fmin(sqrt(bisection->log.ratio), POLICY_PLAIN_SEVERITY)
                ? FINDING_BAD
                : FINDING_GOOD;
    else
        *finding = FINDING_GOOD;
    return result;
}

/* A branch that forked before the good commit lacks what main gained since, so its fork is its
 * base. */
static struct object_id base_of(const struct bisection *bisection, const struct object_id *commit)
{
    const struct bisect_request *request = bisection->request;
    struct object_id base;
    char *line = repo_git_line(request->context->repo,
                               GIT_ARGS("merge-base", request->good.hex, commit->hex));
    if (!line || !object_id_parse(&base, line))
        base = request->good;
    free(line);
    return base;
}

static int test_commit(struct bisection *bisection, const struct object_id *commit, size_t left)
{
    const bool seeks_better = bisection->request->seeks_better;
    const char *const words[] = {seeks_better ? "not better yet" : "good",
                                 seeks_better ? "better" : "bad",
                                 "skipped, as it does not build or run"};
    const struct object_id *good = &bisection->request->good;
    const struct object_id base = base_of(bisection, commit);
    struct tested_commit tested = {*commit};
    int result = judge_stored(&tested.finding, bisection, &base, commit);
    const bool is_from_store = result > 0;
    if (result == 0)
        result = judge_live(&tested.finding, bisection, &base, commit);
    if (result == 0 && tested.finding == FINDING_SKIPPED && !text_equal(base.hex, good->hex) &&
        !comparison_has_error(&bisection->result->comparison))
        result =
            judge_live(&tested.finding, bisection, good, commit); /* it is the fork that fails */
    if (result < 0)
        return result;
    terminal_say("%zu commits left: %.*s is %s%s", left, SHORT_ID_LENGTH, commit->hex,
                 words[tested.finding], is_from_store ? " (stored)" : "");
    *ARRAY_PUSH(bisection->log.tested, bisection->log.count, bisection->log.capacity) = tested;
    return bisect_log_write(&bisection->log);
}

static const struct object_id *earliest_bad(const struct bisection *bisection)
{
    for (size_t i = bisection->log.count; i-- > 0;)
        if (bisection->log.tested[i].finding == FINDING_BAD)
            return &bisection->log.tested[i].id;
    return &bisection->request->bad;
}

/* The commits that may still be the culprit, those that halve the rest best first. */
static int list_suspects(struct strlist *suspects, const struct bisection *bisection)
{
    struct buffer ends = {0};
    struct buffer out = {0};
    struct strlist lines = {0};
    buffer_printf(&ends, "%s\n^%s\n", earliest_bad(bisection)->hex, bisection->request->good.hex);
    for (size_t i = 0; i < bisection->log.count; i++)
        if (bisection->log.tested[i].finding == FINDING_GOOD)
            buffer_printf(&ends, "^%s\n", bisection->log.tested[i].id.hex);
    /* Unlike --bisect, this ignores the refs of a `git bisect` in progress. */
    const int result =
        repo_git(&out, bisection->request->context->repo, &(struct git_call){.input = &ends},
                 GIT_ARGS("rev-list", "--bisect-all", "--stdin"));
    strlist_split(&lines, buffer_text(&out), out.length, '\n');
    for (size_t i = 0; i < lines.count; i++)
        strlist_take(suspects, xstrndup(lines.items[i], OBJECT_ID_LENGTH));
    strlist_free(&lines);
    buffer_free(&out);
    buffer_free(&ends);
    return result;
}

/* Broken commits come in stretches, so after each skip it leaps further from the middle. */
static bool choose_suspect(struct object_id *out, const struct bisection *bisection,
                           const struct strlist *suspects)
{
    const struct bisect_log *log = &bisection->log;
    struct strlist untested = {0};
    size_t skips = 0;
    while (skips < log->count && log->tested[log->count - 1 - skips].finding == FINDING_SKIPPED)
        skips++;
    for (size_t i = 0; i < suspects->count && untested.count <= skips * skips; i++) {
        bool is_known = text_equal(suspects->items[i], bisection->request->bad.hex);
        for (size_t j = 0; j < log->count && !is_known; j++)
            is_known = text_equal(suspects->items[i], log->tested[j].id.hex);
        if (!is_known)
            strlist_add(&untested, suspects->items[i]);
    }
    const bool found = untested.count && object_id_parse(out, untested.items[untested.count - 1]);
    strlist_free(&untested);
    return found;
}

/* Leaves in the result's candidates the suspects that no test could tell apart. */
static int narrow_down(struct bisection *bisection)
{
    struct strlist *suspects = &bisection->result->candidates;
    for (;;) {
        struct object_id next;
        strlist_free(suspects);
        int result = list_suspects(suspects, bisection);
        if (result < 0 || !choose_suspect(&next, bisection, suspects))
            return result;
        result = test_commit(bisection, &next, suspects->count);
        if (result < 0)
            return result;
    }
}

/* Returns whether the one suspect is worse than its first parent. */
static int confirm(struct bisection *bisection)
{
    struct commit commit;
    int result = commit_read(&commit, bisection->request->context->repo, earliest_bad(bisection));
    if (!result) {
        terminal_say("confirming %.*s against its parent", SHORT_ID_LENGTH, commit.id.hex);
        result =
            compare_live(bisection, *commit.parent.hex ? &commit.parent : &bisection->request->good,
                         &commit.id, bisection->request->gate);
    }
    commit_free(&commit);
    const struct change *change = followed_change(bisection);
    return result < 0 ? result : change && change->verdict == bisection->sought;
}

static int search(struct bisection *bisection)
{
    struct bisect_result *out = bisection->result;
    int result = narrow_down(bisection);
    if (!result && out->candidates.count == 1)
        result = confirm(bisection);
    if (result > 0) {
        out->culprit = *earliest_bad(bisection);
        strlist_free(&out->candidates);
    }
    return result < 0 ? result : 0;
}

/* Returns whether the bad end is worse. */
static int compare_ends(struct bisection *bisection)
{
    const struct bisect_request *request = bisection->request;
    for (size_t i = 0; bisection->log.name && i < request->job_count; i++)
        if (job_key(request->jobs[i], request->context->machine) == bisection->log.job_key)
            bisection->job = request->jobs[i];
    if (bisection->job) {
        terminal_say("resuming after %zu tested commit%s (--restart begins anew)",
                     bisection->log.count, text_plural(bisection->log.count));
        return 1;
    }
    bisection->log.count = 0;
    int result =
        bisection->trusts_store ? compare_stored(bisection, &request->good, &request->bad) : 0;
    if (!result && !(bisection->trusts_store && choose_series(bisection, POLICY_PLAIN_SEVERITY)))
        result = compare_live(bisection, &request->good, &request->bad, request->gate);
    if (result < 0 || !(bisection->job || choose_series(bisection, 0)))
        return result;
    terminal_say("following %s of %s", bisection->log.metric,
                 text_after(bisection->job->full_name, bisection->log.name)
                     ? bisection->job->full_name
                     : bisection->log.name);
    return bisect_log_write(&bisection->log) < 0 ? ERROR_FAILED : 1;
}

static bool has_used_store(const struct bisection *bisection)
{
    return bisection->has_used_store || bisection->log.ratio >= POLICY_PLAIN_SEVERITY;
}

static const char *explain(const struct bisection *bisection)
{
    const struct bisect_result *result = bisection->result;
    if (!bisection->job && comparison_verdict(&result->comparison) == VERDICT_UNKNOWN)
        return "the two ends could not be told apart";
    if (!bisection->job)
        return bisection->request->seeks_better ? "the newer commit is no better than the older one"
                                                : "the bad commit is no worse than the good one";
    if (result->candidates.count > 1)
        return "commits that do not build or run hide the answer";
    if (bisection->request->seeks_better)
        return "the search ended at a commit that is not clearly better than its parent; the cost "
               "may have fallen in small steps";
    return "the search ended at a commit that is not clearly worse than its parent; the cost may "
           "have crept up in small steps";
}

static uint64_t hash_question(const struct bisect_request *request)
{
    struct strlist settings = {0};
    uint64_t hash = hash_text(hash_text(HASH_START, request->good.hex), request->bad.hex);
    options_describe(&settings, request->gate);
    if (request->seeks_better)
        strlist_add(&settings, "better");
    for (size_t i = 0; i < request->job_count; i++) {
        struct profile_header header = {0};
        job_describe(&header, request->jobs[i], request->context->machine);
        strlist_take(&settings, xformat("%llx", (unsigned long long)profile_key(&header)));
        strlist_add_list(&settings, &header.options);
        options_describe(&settings, &request->jobs[i]->gate);
        profile_header_free(&header);
    }
    for (size_t i = 0; i < settings.count; i++)
        hash = hash_text(hash, settings.items[i]);
    strlist_free(&settings);
    return hash;
}

static int compare_and_search(struct bisection *bisection)
{
    const int result = compare_ends(bisection);
    return result > 0 ? search(bisection) : result;
}

int bisect_run(struct bisect_result *out, const struct bisect_request *request)
{
    struct bisection bisection = {.request = request,
                                  .result = out,
                                  .trusts_store = true,
                                  .sought = request->seeks_better ? VERDICT_IMPROVEMENT
                                                                  : VERDICT_REGRESSION};
    *out = (struct bisect_result){0};
    bisect_log_read(&bisection.log, request->context->state, hash_question(request));
    int result = compare_and_search(&bisection);
    if (!result && !*out->culprit.hex && out->candidates.count == 1 && has_used_store(&bisection)) {
        terminal_say("not confirmed; searching again without the stored profiles");
        bisection.trusts_store = false;
        bisection.job = NULL;
        replace_string(&bisection.log.name, NULL);
        strlist_free(&out->candidates);
        result = compare_and_search(&bisection);
    }
    for (size_t i = 0; i < bisection.log.count; i++)
        if (bisection.log.tested[i].finding == FINDING_SKIPPED)
            strlist_add(&out->skipped, bisection.log.tested[i].id.hex);
    if (!result) {
        out->reason = *out->culprit.hex ? NULL : xstrdup(explain(&bisection));
        bisect_log_discard(request->context->state);
    }
    bisect_log_free(&bisection.log);
    return result;
}

void bisect_result_free(struct bisect_result *result)
{
    comparison_free(&result->comparison);
    strlist_free(&result->skipped);
    strlist_free(&result->candidates);
    replace_string(&result->reason, NULL);
}
