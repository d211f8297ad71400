/*
 * The store of a git remote, reached through the git program with the user's credentials:
 *
 *     remote_find, remote_lock, remote_fetch and perhaps remote_send, remote_free
 *
 * None of these may be called between store_begin and store_commit. What a fetch brings is in the
 * store's repository but not in the store, and nobody has checked it: see merge.h.
 */
#ifndef PERF_STORE_REMOTE_H
#define PERF_STORE_REMOTE_H

#include "store/internal.h"
#include "store/share.h"

enum remote_direction { REMOTE_FETCH, REMOTE_PUSH };

struct remote {
    struct store *store;
    const struct repo *repo;
    char *label;         /* for messages, without a password */
    struct strlist urls; /* only a push can have several */
    size_t url_index;    /* the one in use */
    char *git_dir;       /* the store's; another bare repository may be put here */
    char *ref;           /* on the remote */
    char *tracking_ref;
    struct strlist settings; /* KEY, a newline, VALUE */
    int objects_lock_fd, transfer_lock_fd;
};

/* `word` is a remote's name, a URL or a path. Free `out` whatever the result. */
int remote_find(struct remote *out, struct store *store, const struct repo *repo, const char *word,
                enum remote_direction direction);
/*
 * Makes the store if there is none, and until remote_free keeps out other transfers and whatever
 * deletes objects.
 */
int remote_lock(struct remote *remote);
/* Turns from the ref of a project in a subfolder to refs/perf/store. */
void remote_use_top_ref(struct remote *remote);
void remote_free(struct remote *remote);

/*
 * Points the tracking ref at the remote's store; ERROR_NOT_FOUND if it has none. Git leaves out
 * what the refs of `git_dir` reach, so fetch into an empty repository to replace damaged objects.
 */
int remote_fetch(struct remote *remote);
/* Reads what was fetched into the store's repository. Free `out` whatever the result. */
int remote_read_tip(struct store_tip *out, const struct remote *remote);

/* Moves the remote's ref forward to `commit`, and the tracking ref with it. */
int remote_send(struct remote *remote, const git_oid *commit);

/*
 * Which commits the refs of a remote reach. The remote itself is asked, when the first question
 * comes, since tracking refs may be stale. The user's repository gains no ref and no object.
 */
struct published {
    struct remote *remote; /* locked; all else starts as zero */
    bool has_asked;
    bool is_complete;
    struct buffer tips;     /* a line for the object that each ref names, except the store's */
    struct strlist targets; /* the same, with each annotated tag replaced by what it names */
    struct names commits;
};

int published_has(bool *out, struct published *published, const char *commit);
void published_free(struct published *published);

#endif
