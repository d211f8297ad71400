#include "store/share.h"

#include <stdlib.h>
#include <unistd.h>

#include "store/merge.h"
#include "store/objects.h"
#include "store/reach.h"
#include "store/remote.h"
#include "store/survey.h"
#include "store/walk.h"
#include "util/clock.h"
#include "util/error.h"
#include "util/interrupt.h"
#include "util/random.h"
#include "util/text.h"

/* Below the commits with this subject, refs/perf/store may hold the profiles of any project. */
#define PUSH_SUBJECT "Merge the profiles of one project"

enum {
    ATTEMPTS_MAX = 100,
    /* A push also fails while another push holds the lock of the ref, and has yet to move it. */
    ATTEMPTS_ON_ONE_TIP = 3,
    PAUSE_IN_ATTEMPTS_MAX = 8,
    PAUSE_MS_MAX = 10000,
};

/* `out` stays empty if the remote has no store. */
static int fetch_tip(struct store_tip *out, struct remote *remote)
{
    store_forget_tip(out);
    const int result = remote_fetch(remote);
    if (result == ERROR_NOT_FOUND)
        return 0;
    if (result < 0)
        return result;
    return remote_read_tip(out, remote);
}

/* Goes back to the latest commit that all projects share. `tip` ends up empty if there is none. */
static void rewind_to_common(struct store_tip *tip)
{
    git_commit *commit = tip->commit;
    tip->commit = NULL;
    store_forget_tip(tip);
    while (commit && text_after(git_commit_message(commit), PUSH_SUBJECT)) {
        git_commit *parent = NULL;
        /* If gc has cut the history here, an earlier pull took what lay below. */
        git_commit_parent(&parent, commit, 0);
        git_commit_free(commit);
        commit = parent;
    }
    tip->commit = commit;
    if (commit)
        git_commit_tree(&tip->tree, commit);
}

static int pull_ref(struct share_report *report, struct remote *remote, bool takes_only_common)
{
    struct store *store = remote->store;
    struct store_tip theirs = {0};
    struct share_counts counts = {0};
    int result = fetch_tip(&theirs, remote);
    if (takes_only_common)
        rewind_to_common(&theirs);
    report->remote_has_store |= theirs.tree != NULL;
    if (!result && (result = store_begin(store)) == 0)
        result = store_end(store, merge_plan(&counts, store, &store->tips[STORE_SHARED],
                                             theirs.tree, remote->label, NULL));
    report->counts.profiles += counts.profiles;
    report->counts.records += counts.records;
    report->counts.removed += counts.removed;
    report->counts.left_out += counts.left_out;
    store_forget_tip(&theirs);
    return result;
}

static int pull_refs(struct share_report *report, struct remote *remote)
{
    if (remote_lock(remote) < 0)
        return ERROR_FAILED;
    const int result = pull_ref(report, remote, false);
    if (result < 0 || !remote->store->project)
        return result;
    remote_use_top_ref(remote);
    return pull_ref(report, remote, true);
}

int share_pull(struct share_report *out, struct store *store, const struct repo *repo,
               const char *word)
{
    struct remote remote;
    int result = remote_find(&remote, store, repo, word, REMOTE_FETCH);
    *out = (struct share_report){.remote = xstrdup(remote.label)};
    if (result == 0)
        result = pull_refs(out, &remote);
    remote_free(&remote);
    return result;
}

/* Writes the planned tree, as a child of the remote's tip. */
static int write_union(git_oid *out, struct store *store, struct store_tip *theirs)
{
    if (!theirs->tree)
        store_plan_file(theirs, xstrdup(STORE_FORMAT_FILE),
                        git_tree_entry_id(git_tree_entry_byname(store->tips[STORE_SHARED].tree,
                                                                STORE_FORMAT_FILE)));
    batch_expect(store, theirs->update_count);
    const int result =
        store_commit_plan(out, store, PUSH_SUBJECT, theirs) < 0 ? store_fail(store, "write to") : 0;
    batch_drop(store);
    return result;
}

struct push {
    struct remote *remote;
    struct share_report *report;
    const struct merge_filter *filter;
    git_oid tip; /* of the remote at the latest attempt, or zero */
    size_t attempts, attempts_on_tip;
    bool was_refused;
};

static int attempt_push(struct push *push)
{
    struct store *store = push->remote->store;
    struct store_tip theirs = {0};
    git_oid commit;
    int result = fetch_tip(&theirs, push->remote);
    const git_oid tip = theirs.commit ? *git_commit_id(theirs.commit) : (git_oid){{0}};
    push->attempts_on_tip = git_oid_equal(&tip, &push->tip) ? push->attempts_on_tip + 1 : 1;
    push->tip = tip;
    push->was_refused = false;
    if (!result)
        result = merge_plan(&push->report->counts, store, &theirs, store->tips[STORE_SHARED].tree,
                            push->attempts++ ? NULL : store->path, push->filter);
    if (!result && theirs.update_count && (result = write_union(&commit, store, &theirs)) == 0) {
        result = remote_send(push->remote, &commit);
        push->was_refused = result == ERROR_FAILED;
    }
    push->report->remote_has_store = theirs.commit || theirs.update_count;
    store_forget_tip(&theirs);
    return result;
}

/* Servers word a lost race in many ways, so it is told from a refusal by the tip having moved. */
static int push_until_through(struct share_report *report, struct remote *remote,
                              const struct merge_filter *filter)
{
    struct push push = {.remote = remote, .report = report, .filter = filter};
    struct random random = {(uint64_t)clock_epoch_ns() ^ (uint64_t)getpid() << 32};
    for (;;) {
        const int64_t start = clock_steady_ns();
        const int result = attempt_push(&push);
        if (!push.was_refused || push.attempts_on_tip == ATTEMPTS_ON_ONE_TIP)
            return result;
        if (push.attempts == ATTEMPTS_MAX)
            return error_set("others pushed to %s first, %d times in a row; try again later",
                             remote->label, ATTEMPTS_MAX);
        const size_t took_ms = (size_t)(clock_steady_ns() - start) / 1000000 + 1;
        const size_t longest_ms =
            took_ms *
            (push.attempts < PAUSE_IN_ATTEMPTS_MAX ? push.attempts : PAUSE_IN_ATTEMPTS_MAX);
        clock_sleep_ms(
            (long)random_below(&random, longest_ms < PAUSE_MS_MAX ? longest_ms : PAUSE_MS_MAX));
        if (interrupt_pending())
            return interrupt_check();
    }
}

/* Of several URLs the report has the first that gained something, and the most kept back. */
static void add_report(struct share_report *out, const struct share_report *one)
{
    const struct share_counts before = out->counts;
    const struct share_counts *kept =
        before.unpublished_profiles + before.unpublished_records + before.one_offs >
                one->counts.unpublished_profiles + one->counts.unpublished_records +
                    one->counts.one_offs
            ? &before
            : &one->counts;
    if (!before.profiles && !before.records)
        out->counts = one->counts;
    out->counts.unpublished_profiles = kept->unpublished_profiles;
    out->counts.unpublished_records = kept->unpublished_records;
    out->counts.one_offs = kept->one_offs;
    out->remote_has_store |= one->remote_has_store;
    out->remote_lacks_code |= one->remote_lacks_code;
}

int share_push(struct share_report *out, struct store *store, const struct repo *repo,
               const char *word, bool sends_all, const struct names *configured)
{
    struct remote remote;
    int result = remote_find(&remote, store, repo, word, REMOTE_PUSH);
    *out = (struct share_report){.remote = xstrdup(remote.label)};
    /* What was read before the lock may have been removed by gc since. */
    if (result == 0 && (remote_lock(&remote) < 0 || store_refresh(store) < 0))
        result = ERROR_FAILED;
    for (; !result && remote.url_index < remote.urls.count; remote.url_index++) {
        struct share_report one = {0};
        struct published published = {.remote = &remote};
        const struct merge_filter filter = {&published, configured};
        result = push_until_through(&one, &remote, sends_all ? NULL : &filter);
        one.remote_lacks_code = published.has_asked && !published.tips.length;
        add_report(out, &one);
        published_free(&published);
    }
    remote_free(&remote);
    return result;
}

/* What cannot be read is passed over here, and the survey tells of it. */
static int copy_objects(struct store *store, struct store *other, const git_tree *tree)
{
    struct reach reach = {.store = other, .is_lenient = true};
    int result = reach_add(&reach, git_tree_id(tree), GIT_OBJECT_TREE);
    batch_expect(store, reach.ids.list.count);
    for (size_t i = 0; i < reach.ids.list.count && !result; i++) {
        git_odb_object *object = NULL;
        git_oid id;
        if (git_oid_fromstr(&id, reach.ids.list.items[i]) == 0 &&
            git_odb_read(&object, other->objects, &id) == 0 &&
            git_odb_write(&id, store->objects, git_odb_object_data(object),
                          git_odb_object_size(object), git_odb_object_type(object)) < 0)
            result = store_fail(store, "write to");
        git_odb_object_free(object);
    }
    names_free(&reach.ids);
    return result;
}

static int plan_local_file(const struct store_file *file, void *data)
{
    struct store *store = data;
    if (file->kind == STORE_FILE_PROFILE && git_odb_exists(store->objects, file->id))
        store_plan_file(&store->tips[STORE_LOCAL], xstrdup(file->path), file->id);
    return 0;
}

static int plan_side(struct share_counts *counts, struct store *store, struct store *other,
                     enum store_side side)
{
    const struct store_tip *from = &other->tips[side];
    struct store_tip *into = &store->tips[side];
    git_tree *tree = NULL;
    if (!from->tree)
        return 0;
    if (copy_objects(store, other, from->tree) < 0)
        return ERROR_FAILED;
    if (git_tree_lookup(&tree, store->repository, git_tree_id(from->tree)) < 0)
        return store_fail(store, "write to");
    if (side == STORE_LOCAL)
        into->earliest_update = from->earliest;
    const int result = side == STORE_LOCAL
                           ? store_walk(store, tree, into->tree, plan_local_file, store)
                           : merge_plan(counts, store, into, tree, other->path, NULL);
    git_tree_free(tree);
    return result;
}

int store_absorb(bool *is_whole, const char *path, const char *other_path)
{
    struct store *store = store_new(path, "main");
    struct store *other = store_new(other_path, "main");
    struct share_counts counts = {0};
    struct survey survey;
    bool is_sound = survey_store(&survey, other) == 0 && !survey.count;
    int result = store_begin(store);
    const bool is_open = store_connect(other) == 0 && other->repository;
    for (enum store_side side = 0; side < STORE_SIDES && !result; side++) {
        if (is_open && store_read_tip(other, side) == 0)
            result = plan_side(&counts, store, other, side);
        else
            is_sound = false;
    }
    result = store_end(store, result);
    *is_whole = is_sound && !counts.left_out;
    survey_free(&survey);
    store_close(other);
    store_close(store);
    return result;
}
