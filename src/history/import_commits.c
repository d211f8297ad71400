#include "history/import_commits.h"

#include "util/error.h"
#include "util/text.h"

static int find_commit(struct commit *out, struct repo *repo, const char *word)
{
    struct object_id id;
    *out = (struct commit){0};
    if (text_equal(word, PROFILE_WORK))
        return 0;
    if (repo_resolve(&id, repo, word) < 0 || commit_read(out, repo, &id) < 0)
        return ERROR_FAILED;
    commit_free(out);
    return 0;
}

/* A file may name a commit by its id only, since a branch means nothing in another clone. */
static bool find_named_commit(struct commit *out, struct repo *repo, const char *word)
{
    const bool is_id = !word[strspn(word, "0123456789abcdefABCDEF")];
    return (is_id || text_equal(word, PROFILE_WORK)) && find_commit(out, repo, word) == 0;
}

int import_target_find(struct import_target *out, struct repo *repo, const char *rev)
{
    *out = (struct import_target){repo, rev};
    return find_commit(&out->commit, repo, rev ? rev : "HEAD");
}

void import_drop_lost_commits(struct profile_list *profiles, struct repo *repo, const char *file)
{
    size_t kept = 0;
    for (size_t i = 0; i < profiles->count; i++) {
        struct commit commit;
        if (find_named_commit(&commit, repo, profiles->items[i].header.commit))
            profiles->items[kept++] = profiles->items[i];
        else
            profile_free(&profiles->items[i]);
    }
    const size_t lost = profiles->count - kept;
    if (lost)
        warn_user("%s: skipped %zu profile%s of commits that this repository lacks", file, lost,
                  text_plural(lost));
    profiles->count = kept;
}

int import_assign_commits(struct profile_list *profiles, const struct import_target *target,
                          const char *file)
{
    bool has_several = false;
    for (size_t i = 1; i < profiles->count; i++)
        has_several |=
            !text_equal(profiles->items[i].header.commit, profiles->items->header.commit);
    if (has_several && target->rev)
        return error_set("%s holds several commits, which cannot all be %s; leave --rev out", file,
                         target->rev);
    for (size_t i = 0; i < profiles->count; i++) {
        struct profile_header *header = &profiles->items[i].header;
        struct commit commit = target->commit;
        if (header->commit && !target->rev &&
            !find_named_commit(&commit, target->repo, header->commit)) {
            if (has_several)
                return error_set("%s holds the commit %s, which this repository lacks; fetch it, "
                                 "or export a range without it",
                                 file, header->commit);
            commit = target->commit;
            if (i == 0)
                warn_user("%s was measured at %.12s, which this repository lacks, so it goes to "
                          "HEAD; --rev names another commit",
                          file, header->commit);
        }
        replace_string(&header->commit, *commit.id.hex ? commit.id.hex : PROFILE_WORK);
        replace_string(&header->tree, *commit.tree.hex ? commit.tree.hex : NULL);
        header->commit_time = commit.commit_time;
    }
    return 0;
}
