#include "check/unaccepted.h"

#include <math.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/text.h"
#include "vcs/descendants.h"

struct search {
    const struct unaccepted_request *request;
    struct gate_request gate; /* for the one job */
    struct repo *repo;
    struct unaccepted *out;
    struct strlist ends; /* the old and the new end of each range that is to be cut */
};

static char *find_fork(const struct repo *repo, const char *left, const char *right)
{
    char *fork = repo_git_line(repo, GIT_ARGS("merge-base", left, right));
    return fork ? fork : xstrdup(left);
}

static int read_named(struct commit *out, struct repo *repo, const char *name)
{
    struct object_id id;
    *out = (struct commit){0};
    return object_id_parse(&id, name) ? commit_read(out, repo, &id) : 0;
}

/* A line of commits from the new end back to the old, by first parents where those lead there. */
static int list_line(struct strlist *line, struct repo *repo, const char *old, const char *new)
{
    struct object_id id;
    struct strlist tips = {0};
    struct names later = {0};
    if (!object_id_parse(&id, new)) {
        strlist_add(line, new);
        if (repo_resolve(&id, repo, "HEAD") < 0)
            return ERROR_FAILED;
    }
    char *fork = find_fork(repo, old, id.hex);
    strlist_add(&tips, id.hex);
    int result = descendants_list(&later, repo, fork, &tips);
    while (!result && names_has(&later, id.hex) && !text_equal(id.hex, fork)) {
        struct commit commit;
        strlist_add(line, id.hex);
        result = commit_read(&commit, repo, &id);
        id = names_has(&later, commit.parent.hex) ? commit.parent : commit.merged_parent;
        commit_free(&commit);
    }
    strlist_add(line, fork);
    if (!text_equal(fork, old))
        strlist_add(line, old);
    names_free(&later);
    strlist_free(&tips);
    free(fork);
    return result;
}

static bool have_same_tree(struct repo *repo, const char *left, const char *right)
{
    struct commit a = {0}, b = {0};
    const bool is_same = read_named(&a, repo, left) == 0 && read_named(&b, repo, right) == 0 &&
                         *a.tree.hex && text_equal(a.tree.hex, b.tree.hex);
    commit_free(&a);
    commit_free(&b);
    return is_same;
}

static void keep_changes(struct search *search, struct comparison *part, const char *old,
                         const char *new)
{
    for (size_t i = 0; i < part->change_count; i++)
        strlist_take(&search->out->ranges,
                     xformat("%.*s..%.*s", SHORT_ID_LENGTH, old, SHORT_ID_LENGTH, new));
    comparison_take_changes(&search->out->parts, part);
}

static bool lacks_old_side(const struct comparison *part)
{
    for (size_t i = 0; i < part->remark_count; i++)
        if (part->remarks[i].fate == JOB_NEW)
            return true;
    return false;
}

/* `older` and `newer` are places in the line. An end without a result gives way to the next. */
static int compare_stretch(struct search *search, const struct strlist *line, size_t older,
                           size_t newer)
{
    int result = 0;
    while (older > newer && !result) {
        const char *old = line->items[older], *new = line->items[newer];
        struct comparison part = {0};
        if (!search->gate.is_stored && job_list_find(search->gate.jobs, search->request->job) &&
            have_same_tree(search->repo, old, new))
            return 0;
        result = revisions_compare_named(&part, &search->gate, old, new);
        const bool is_compared = part.change_count && !comparison_has_error(&part);
        if (is_compared)
            keep_changes(search, &part, old, new);
        else if (lacks_old_side(&part))
            older--;
        else
            newer++;
        comparison_free(&part);
        if (is_compared)
            break;
        search->out->has_gaps = true;
    }
    return result;
}

/* Costs may add up or multiply, so the merge is held to whichever explains more of its own. */
static void subtract_branch(struct change *merge, const struct change *branch)
{
    const double added = branch->new_value - branch->old_value;
    const double by_sum = (merge->new_value - added) / merge->old_value;
    const bool is_rate = merge->traits.higher_is_better;
    const bool may_be_noise = is_rate ? merge->high >= branch->low : merge->low <= branch->high;
    merge->ratio = (is_rate ? fmax : fmin)(merge->ratio / branch->ratio, by_sum);
    merge->verdict = policy_judge(&merge->traits, merge->ratio, merge->threshold);
    merge->is_of_growth = false;
    if (may_be_noise || islessgreater(merge->size, branch->size))
        merge->verdict = VERDICT_UNCHANGED;
}

struct merge {
    const char *id, *before; /* it, and its parent on the line */
    const char *fork, *tip;  /* of the branch */
};

static int compare_merge(struct search *search, const struct merge *merge)
{
    if (text_equal(merge->fork, merge->before)) {
        char *ends[] = {(char *)merge->id, (char *)merge->tip};
        return compare_stretch(search, &(struct strlist){ends, COUNT_OF(ends)}, 1, 0);
    }
    struct comparison whole = {0}, branch = {0};
    int result = revisions_compare_named(&whole, &search->gate, merge->before, merge->id);
    if (!result && comparison_verdict(&whole) == VERDICT_REGRESSION)
        result = revisions_compare_named(&branch, &search->gate, merge->fork, merge->tip);
    for (size_t i = 0; i < whole.change_count; i++) {
        struct change *change = &whole.changes[i];
        const struct change *other = comparison_find_change(&branch, change);
        if (other && change->verdict == VERDICT_REGRESSION) {
            subtract_branch(change, other);
        } else {
            change->verdict = VERDICT_UNCHANGED;
            change->ratio = 1;
        }
    }
    keep_changes(search, &whole, merge->before, merge->id);
    comparison_free(&whole);
    comparison_free(&branch);
    return result;
}

static bool is_accepting(const struct search *search, const char *commit)
{
    const struct acceptance_list *list = search->request->acceptances;
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i].commit.hex, commit) &&
            job_name_matches(list->items[i].job_glob, search->request->job))
            return true;
    return false;
}

/* Returns whether the step to `id` merges a branch with an acceptance, which is then seen to. */
static int cut_at_merge(struct search *search, const char *before, const char *id)
{
    struct commit commit;
    struct strlist merged = {0};
    int result = read_named(&commit, search->repo, id);
    const bool is_first = text_equal(commit.parent.hex, before);
    const char *tip = is_first ? commit.merged_parent.hex : commit.parent.hex;
    if (!result && *commit.merged_parent.hex &&
        (is_first || text_equal(commit.merged_parent.hex, before)))
        result =
            repo_git_list(&merged, search->repo, '\n', GIT_ARGS("rev-list", tip, "--not", before));
    for (size_t i = 0; i < merged.count && !result; i++)
        result = is_accepting(search, merged.items[i]);
    if (result > 0) {
        char *fork = find_fork(search->repo, before, tip);
        strlist_add(&search->ends, fork);
        strlist_add(&search->ends, tip);
        result =
            compare_merge(search, &(struct merge){id, before, fork, tip}) < 0 ? ERROR_FAILED : 1;
        free(fork);
    }
    strlist_free(&merged);
    commit_free(&commit);
    return result;
}

static int cut_range(struct search *search, const char *old, const char *new)
{
    struct strlist line = {0};
    size_t newer = 0;
    int result = list_line(&line, search->repo, old, new);
    for (size_t i = 0; i + 1 < line.count && result >= 0; i++) {
        result = is_accepting(search, line.items[i])
                     ? 1
                     : cut_at_merge(search, line.items[i + 1], line.items[i]);
        if (result <= 0)
            continue;
        result = compare_stretch(search, &line, i, newer);
        newer = i + 1;
    }
    if (result >= 0)
        result = compare_stretch(search, &line, line.count - 1, newer);
    strlist_free(&line);
    return result;
}

int unaccepted_compare(struct unaccepted *out, const struct unaccepted_request *request)
{
    struct strlist globs = {0};
    struct gate_tally tally = {0};
    struct search search = {request, *request->gate, request->gate->context->repo, out};
    *out = (struct unaccepted){0};
    strlist_add(&globs, request->job);
    search.gate.job_globs = &globs;
    search.gate.tally = &tally;
    strlist_add(&search.ends, request->old);
    strlist_add(&search.ends, request->new);
    int result = 0;
    for (size_t i = 0; i < search.ends.count && !result; i += 2)
        result = cut_range(&search, search.ends.items[i], search.ends.items[i + 1]);
    strlist_free(&search.ends);
    strlist_free(&globs);
    return result;
}

void unaccepted_free(struct unaccepted *unaccepted)
{
    comparison_free(&unaccepted->parts);
    strlist_free(&unaccepted->ranges);
}
