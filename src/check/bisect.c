#include "check/bisect.h"

#include <math.h>
#include <stdlib.h>

#include "check/bisection.h"
#include "util/error.h"
#include "util/hash.h"
#include "util/terminal.h"
#include "util/text.h"

/* So many commits after a step are tried, to see whether it was mended; more if BAD suggests so. */
enum { PROBES = 5, PROBES_IF_LOWER = 16, STEPS_MAX = 8 };
/* If the profiles of so many commits tell nothing, those of the rest are unlikely to. */
enum { STORED_TRIES = 4 };

/* A branch that forked before the good commit lacks what main gained since, so its fork is its
 * base. */
static struct object_id base_of(const struct bisection *bisection, const struct object_id *commit)
{
    const struct object_id *good = &bisection->log.from;
    struct object_id base;
    char *line = repo_git_line(bisection->request->context->repo,
                               GIT_ARGS("merge-base", good->hex, commit->hex));
    if (!line || !object_id_parse(&base, line))
        base = *good;
    free(line);
    return base;
}

/* Adds the commit to the log's tested ones. */
static int test_commit(struct bisection *bisection, const struct object_id *commit,
                       const char *progress)
{
    const bool seeks_better = bisection->request->seeks_better;
    const char *const words[] = {seeks_better ? "not better yet" : "good",
                                 seeks_better ? "better" : "bad",
                                 "skipped, as it does not build or run"};
    const struct object_id *good = &bisection->log.from;
    const struct object_id base = base_of(bisection, commit);
    struct tested_commit tested = {*commit};
    int result = bisection_judge(&tested.finding, bisection, &base, commit);
    if (result == 0 && tested.finding == FINDING_SKIPPED && !text_equal(base.hex, good->hex) &&
        !comparison_has_error(&bisection->result->comparison))
        result = bisection_judge_live(&tested.finding, bisection, good,
                                      commit); /* it is the fork that fails */
    if (result < 0)
        return result;
    terminal_say("%s: %.*s is %s%s", progress, SHORT_ID_LENGTH, commit->hex, words[tested.finding],
                 result ? " (stored)" : "");
    *ARRAY_PUSH(bisection->log.tested, bisection->log.count, bisection->log.capacity) = tested;
    return 0;
}

static bool is_tested(const struct bisection *bisection, const char *id)
{
    for (size_t i = 0; i < bisection->log.count; i++)
        if (text_equal(id, bisection->log.tested[i].id.hex))
            return true;
    return text_equal(id, bisection->request->bad.hex);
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
    buffer_printf(&ends, "%s\n^%s\n^%s\n", earliest_bad(bisection)->hex,
                  bisection->request->good.hex, bisection->log.from.hex);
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

/* The first of `ids` that the store can judge. It costs no build, however badly it halves. */
static bool choose_stored(struct object_id *out, struct bisection *bisection,
                          const struct strlist *ids)
{
    size_t tries = 0;
    for (size_t i = 0; bisection->trusts_store && i < ids->count && tries < STORED_TRIES; i++) {
        struct store_entries entries = {0};
        struct object_id commit;
        enum finding finding = FINDING_SKIPPED;
        store_list(&entries, bisection->request->context->store, ids->items[i]);
        free(entries.items);
        if (!entries.count || is_tested(bisection, ids->items[i]) ||
            !object_id_parse(&commit, ids->items[i]))
            continue;
        const struct object_id base = base_of(bisection, &commit);
        if (bisection_judge_stored(&finding, bisection, &base, &commit) > 0) {
            *out = commit;
            return true;
        }
        tries++;
    }
    return false;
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
    for (size_t i = 0; i < suspects->count && untested.count <= skips * skips; i++)
        if (!is_tested(bisection, suspects->items[i]))
            strlist_add(&untested, suspects->items[i]);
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
        choose_stored(&next, bisection, suspects);
        char *progress = xformat("%zu commits left", suspects->count);
        result = test_commit(bisection, &next, progress);
        free(progress);
        if (result < 0 || (result = bisect_log_write(&bisection->log)) < 0)
            return result;
    }
}

/* Of the commits within `reach` of `place`, the nearest that the store can judge. */
static void choose_stored_near(struct object_id *out, struct bisection *bisection,
                               const struct strlist *ids, size_t place, size_t reach)
{
    struct strlist near = {0};
    for (size_t gap = 0; gap <= reach; gap++) {
        if (place + gap < ids->count)
            strlist_add(&near, ids->items[place + gap]);
        if (gap && gap <= place)
            strlist_add(&near, ids->items[place - gap]);
    }
    choose_stored(out, bisection, &near);
    strlist_free(&near);
}

/* Tries commits spread between a step and BAD. Returns whether one is good again, the newest first.
 */
static int find_mend(struct object_id *out, struct bisection *bisection,
                     const struct object_id *step, size_t probes)
{
    const struct bisect_log *log = &bisection->log;
    struct buffer text = {0};
    struct strlist later = {0};
    char *range = xformat("%s..%s", step->hex, bisection->request->bad.hex);
    int result = repo_git(&text, bisection->request->context->repo, NULL,
                          GIT_ARGS("rev-list", "--ancestry-path", "--topo-order", range));
    strlist_split(&later, buffer_text(&text), text.length, '\n');
    for (size_t i = 1; i <= probes && later.count && result == 0; i++) {
        const size_t place = i * later.count / (probes + 1);
        if (is_tested(bisection, later.items[place]) || !object_id_parse(out, later.items[place]))
            continue;
        choose_stored_near(out, bisection, &later, place, later.count / (probes + 1) / 2);
        result = test_commit(bisection, out, "checking that it lasted");
        if (result == 0)
            result = log->tested[log->count - 1].finding == FINDING_GOOD;
    }
    free(range);
    strlist_free(&later);
    buffer_free(&text);
    return result;
}

static void note_skipped(struct bisection *bisection)
{
    for (size_t i = 0; i < bisection->log.count; i++) {
        const struct tested_commit *tested = &bisection->log.tested[i];
        if (tested->finding == FINDING_SKIPPED &&
            !strlist_has(&bisection->result->skipped, tested->id.hex))
            strlist_add(&bisection->result->skipped, tested->id.hex);
    }
}

static int go_on_from(struct bisection *bisection, const struct object_id *commit)
{
    note_skipped(bisection);
    bisection->log.from = *commit;
    bisection->log.count = 0;
    return bisect_log_write(&bisection->log) < 0 ? ERROR_FAILED : 1;
}

/* Keeps the one suspect as a step unless it was mended. Returns whether the search must go on. */
static int follow_step(struct bisection *bisection)
{
    const struct bisect_request *request = bisection->request;
    struct strlist *steps = &bisection->log.steps;
    const struct object_id step = *earliest_bad(bisection);
    enum finding rest = FINDING_GOOD, cured = FINDING_BAD;
    struct object_id mend;
    int result = 0;
    if (!text_equal(step.hex, request->bad.hex)) {
        if ((result = bisection_judge(&rest, bisection, &step, &request->bad)) < 0)
            return result;
        const struct change *change = bisection_followed_change(bisection);
        const bool is_lower =
            change && bisection_extent(bisection, change) * (1 + bisection->log.step_threshold) < 1;
        result = find_mend(&mend, bisection, &step, is_lower ? PROBES_IF_LOWER : PROBES);
    }
    if (result == 0) {
        strlist_add(steps, step.hex);
        return rest == FINDING_BAD && steps->count < STEPS_MAX ? go_on_from(bisection, &step) : 0;
    }
    if (result < 0 ||
        (steps->count && (result = bisection_judge(&cured, bisection, &request->good, &mend)) < 0))
        return result;
    if (cured == FINDING_GOOD)
        strlist_free(steps);
    terminal_say("what %.*s did was undone by %.*s; going on from there", SHORT_ID_LENGTH, step.hex,
                 SHORT_ID_LENGTH, mend.hex);
    return go_on_from(bisection, &mend);
}

/* Adds the commit to the result's steps if it is worse than its first parent. */
static int confirm(struct bisection *bisection, const char *id)
{
    struct bisect_result *out = bisection->result;
    struct object_id parsed;
    struct commit commit = {0};
    int result = object_id_parse(&parsed, id)
                     ? commit_read(&commit, bisection->request->context->repo, &parsed)
                     : error_set("the search's log is damaged; add --restart");
    if (!result) {
        terminal_say("confirming %.*s against its parent", SHORT_ID_LENGTH, id);
        result = bisection_compare_live(
            bisection, *commit.parent.hex ? &commit.parent : &bisection->request->good, &commit.id,
            bisection->request->gate);
    }
    commit_free(&commit);
    const struct change *change = bisection_followed_change(bisection);
    if (result < 0 || !change || change->verdict != bisection->sought)
        return result;
    *ARRAY_PUSH(out->steps, out->step_count, out->step_capacity) = (struct bisect_step){
        parsed, change->note ? NAN : change->ratio,
        change->note ? NAN : (change->new_value - change->old_value) / bisection->log.difference};
    return 1;
}

/* The culprit is the step that weighs most, and its comparison is the one to show. */
static int confirm_steps(struct bisection *bisection)
{
    struct bisect_result *out = bisection->result;
    struct bisect_result heaviest = {0};
    double most = -INFINITY;
    int result = 0;
    for (size_t i = 0; i < bisection->log.steps.count && result >= 0; i++) {
        result = confirm(bisection, bisection->log.steps.items[i]);
        const struct change *change = result > 0 ? bisection_followed_change(bisection) : NULL;
        const double weight = !change        ? NAN
                              : change->note ? INFINITY
                                             : fabs(change->new_value - change->old_value);
        if (!change || weight <= most)
            continue;
        most = weight;
        bisect_result_restart(&heaviest, &out->before, &out->after);
        heaviest.comparison = out->comparison;
        out->comparison = (struct comparison){0};
    }
    if (out->step_count) {
        bisect_result_restart(out, &heaviest.before, &heaviest.after);
        out->comparison = heaviest.comparison;
        out->culprit = heaviest.after;
        strlist_free(&out->candidates);
    }
    return result < 0 ? result : 0;
}

static int search(struct bisection *bisection)
{
    int result = 1;
    while (result > 0) {
        result = narrow_down(bisection);
        if (result == 0 && bisection->result->candidates.count == 1)
            result = follow_step(bisection);
    }
    return result < 0 ? result : confirm_steps(bisection);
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
    bisection->log.from = request->good;
    strlist_free(&bisection->log.steps);
    int result = bisection->trusts_store
                     ? bisection_compare_stored(bisection, &request->good, &request->bad)
                     : 0;
    const bool count_leads = !result && bisection->trusts_store && bisection_count_leads(bisection);
    bisection->has_used_store |= count_leads;
    if (!result && !(bisection->trusts_store &&
                     bisection_choose_series(bisection, count_leads ? 0 : POLICY_PLAIN_SEVERITY)))
        result = bisection_compare_live(bisection, &request->good, &request->bad, request->gate);
    if (result < 0 || !(bisection->job || bisection_choose_series(bisection, 0)))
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
        for (size_t j = 0; j < request->jobs[i]->rules->count; j++)
            options_describe(&settings, &request->jobs[i]->rules->items[j].options);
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
    note_skipped(&bisection);
    if (!result) {
        out->reason = *out->culprit.hex ? NULL : xstrdup(explain(&bisection));
        bisect_log_discard(request->context->state);
    }
    test_jobs_free(&bisection.test);
    bisect_log_free(&bisection.log);
    return result;
}

void bisect_result_free(struct bisect_result *result)
{
    comparison_free(&result->comparison);
    free(result->steps);
    strlist_free(&result->skipped);
    strlist_free(&result->candidates);
    replace_string(&result->reason, NULL);
}
