/*
 * The user's repository. libgit2 reads its objects. The git program answers what depends on the
 * repository's settings (where it is, what a revision means, what has changed), because libgit2
 * gets those wrong for sparse, shallow and LFS repositories. Nothing here writes to it.
 */
#ifndef PERF_VCS_REPO_H
#define PERF_VCS_REPO_H

#include <stdbool.h>

#include "util/buffer.h"
#include "util/child.h"

enum { OBJECT_ID_LENGTH = 40, SHORT_ID_LENGTH = 7 };

struct object_id {
    char hex[OBJECT_ID_LENGTH + 1]; /* "" for none */
};

struct repo {
    char *top;               /* of this working tree; all three paths are absolute */
    char *git_dir;           /* of this working tree */
    char *common_dir;        /* shared by linked working trees */
    struct git_odb *objects; /* opened on first use */
    bool is_offline;         /* git may not fetch what a partial clone or LFS lacks */
};

/*
 * Finds the repository around `folder`; ERROR_NOT_FOUND if there is none. It then takes GIT_DIR
 * and its kin out of our environment, so that no build or command acts on the user's repository.
 */
int repo_discover(struct repo *out, const char *folder);
/*
 * The same inside a hook, where git has put us at the top and vouched for the repository. In the
 * usual layout this starts no process, as the user's commit is waiting.
 */
int repo_discover_in_hook(struct repo *out, const char *folder);
void repo_free(struct repo *repo);

/* How to run git, where the defaults do not do. */
struct git_call {
    const char *work_tree;      /* instead of the user's */
    const char *const *env;     /* NAME=VALUE, ending in NULL */
    const struct buffer *input; /* for stdin */
    struct strlist *items; /* gets the parts of the output between separators, in place of `out` */
    char separator;
};

#define GIT_ARGS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Runs git, and fails with its message unless it exits with 0. `out` and `call` may be NULL. */
int repo_git(struct buffer *out, const struct repo *repo, const struct git_call *call,
             const char *const *arguments);
/* Short for a call with only `items` and `separator`. */
int repo_git_list(struct strlist *items, const struct repo *repo, char separator,
                  const char *const *arguments);
/* The one line that git prints, or NULL if it fails. */
char *repo_git_line(const struct repo *repo, const char *const *arguments);
int repo_git_start(struct child *child, const struct repo *repo, const char *const *arguments);

/* Reads a full id from the start of `text`. */
bool object_id_parse(struct object_id *out, const char *text);

/* What to add to an error about a missing commit: "" unless this is a shallow clone. */
const char *repo_shallow_hint(const struct repo *repo);
/* The commit that a revision names; ERROR_NOT_FOUND if it names none, or several. */
int repo_resolve(struct object_id *out, const struct repo *repo, const char *revision);
/* The same for HEAD just after a commit, when its branch is a plain file that can be read at once.
 */
int repo_resolve_fresh_head(struct object_id *out, const struct repo *repo);
/* Whether a tracked file differs from HEAD, staged or not. */
int repo_has_changes(bool *out, const struct repo *repo);
bool repo_is_rebasing(const struct repo *repo);
/* Whether git tracks the file, but a sparse checkout leaves it out of the working tree. */
bool repo_leaves_out(const struct repo *repo, const char *path);

/* Lets the repository at `git_dir` read the objects of the one at `lender`. */
int repo_borrow_objects(const char *git_dir, const char *lender);
/* Adds the paths that the working tree in `folder` tracks, each after `prefix`. */
int repo_list_tracked(struct strlist *paths, const char *folder, const char *prefix);

/* The top of the main working tree, or NULL if the repository is bare. */
char *repo_main_top(const struct repo *repo);
/* Makes git ignore a path of the working tree at every commit, through info/exclude. */
int repo_exclude(const struct repo *repo, const char *relative_path);

#endif
