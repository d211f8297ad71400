#include "history/merged.h"

#include "util/text.h"
#include "vcs/commit_walk.h"

/*
 * In topological order, git lists all that a merge brought in directly before it, oldest first, and
 * after its first parent.
 */
int merged_list(struct commit_range *commits, struct repo *repo, struct store *store)
{
    struct object_id oldest;
    struct commit commit = {0};
    if (!object_id_parse(&oldest, commits->sources->commit) ||
        commit_read(&commit, repo, &oldest) < 0)
        return 0;
    char excluded[OBJECT_ID_LENGTH + 2] = "^";
    memcpy(excluded + 1, commit.parent.hex, OBJECT_ID_LENGTH);
    commit_free(&commit);
    struct object_id parent;
    const bool has_parent =
        object_id_parse(&parent, excluded + 1) && commit_read(&commit, repo, &parent) == 0;
    commit_free(&commit);

    const struct walk_spec spec = {.revisions =
                                       (const char *[]){commits->sources[commits->count - 1].commit,
                                                        has_parent ? excluded : NULL, NULL},
                                   .limit = -1,
                                   .oldest_first = true,
                                   .wants_facts = true};
    struct commit_walk walk;
    size_t next = 0; /* of the line's own commits */
    int result = commit_walk_start(&walk, repo, &spec);
    while (!result && next < commits->count && (result = commit_walk_next(&walk)) > 0) {
        result = 0;
        if (text_equal(walk.id.hex, commits->sources[next].commit)) {
            next++;
            continue;
        }
        commit_walk_read(&commit, &walk);
        commit_range_add_acceptances(commits, next, store, &commit);
        struct merged_commit *merged =
            ARRAY_PUSH(commits->merged, commits->merged_count, commits->merged_capacity);
        *merged = (struct merged_commit){next, names_keep(&commits->strings, commit.subject)};
        memcpy(merged->summary.id, walk.id.hex, SUMMARY_ID_LENGTH);
        commit_free(&commit);
    }
    commit_walk_end(&walk);
    return result;
}
