#include "cli/revision_pair.h"

#include <stdlib.h>

#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

struct search {
    struct revision_pair *pair;
    const struct invocation *invocation;
    struct project *project;
    bool is_stored;
};

static int find_target(struct target *out, const struct search *search, const char *word)
{
    const struct run_context context = project_run_context(search->project);
    struct object_id id;
    if (text_equal(word, PROFILE_WORK) && search->is_stored) {
        *out = (struct target){.name = PROFILE_WORK, .label = PROFILE_WORK};
        return 0;
    }
    if (text_equal(word, PROFILE_WORK))
        return target_of_work(out, &context);
    if (repo_resolve(&id, context.repo, *word ? word : "HEAD") < 0)
        return ERROR_FAILED;
    return target_of_commit(out, &context, &id);
}

static int find_merge_base(const struct search *search)
{
    const struct repo *repo = &search->project->repo;
    char *base = repo_git_line(
        repo, GIT_ARGS("merge-base", search->pair->old.head.hex, search->pair->new.head.hex));
    const int result = base ? find_target(&search->pair->old, search, base)
                            : error_set("%s and %s have no common ancestor%s",
                                        search->pair->old.label, search->pair->new.label,
                                        folder_has(repo->common_dir, "shallow")
                                            ? " in this shallow clone; run 'git fetch --unshallow'"
                                            : "");
    free(base);
    return result;
}

static int find_first_parent(const struct search *search)
{
    const struct run_context context = project_run_context(search->project);
    struct commit commit;
    int result = commit_read(&commit, context.repo, &search->pair->new.head);
    if (!result && *commit.parent.hex &&
        target_of_commit(&search->pair->old, &context, &commit.parent) < 0)
        result =
            error_set("this shallow clone lacks the parent of HEAD; run 'git fetch --deepen=1'");
    commit_free(&commit);
    return result;
}

static int find_targets(const struct search *search)
{
    const struct strlist *words = &search->invocation->words;
    if (!words->count)
        return find_target(&search->pair->new, search, "HEAD") < 0 ? ERROR_FAILED
                                                                   : find_first_parent(search);
    const char *first = words->items[0];
    const char *dots = words->count == 1 && !text_after(first, ":/") ? strstr(first, "..") : NULL;
    const bool is_only_work = words->count == 1 && text_equal(first, PROFILE_WORK);
    const char *second =
        dots ? dots + strspn(dots, ".")
             : invocation_word(search->invocation, 1, is_only_work ? first : "HEAD");
    char *base =
        dots ? xstrndup(first, (size_t)(dots - first)) : xstrdup(is_only_work ? "HEAD" : first);
    const int result = find_target(&search->pair->old, search, base);
    free(base);
    if (result < 0 || find_target(&search->pair->new, search, second) < 0)
        return ERROR_FAILED;
    return dots && text_after(dots, "...") ? find_merge_base(search) : 0;
}

int revision_pair_find(struct revision_pair *out, struct invocation *invocation, bool is_stored)
{
    *out = (struct revision_pair){0};
    return find_targets(&(struct search){out, invocation, &invocation->project, is_stored});
}

int revision_find(struct target *out, struct invocation *invocation, const char *word)
{
    return find_target(out, &(struct search){NULL, invocation, &invocation->project}, word);
}
