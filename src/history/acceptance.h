/*
 * Acceptances: statements that a commit's change to some jobs is intended. They come from records
 * in the store, which `perf accept` writes, and from lines of the commit's message:
 *
 *     Perf-Accept: sort*, parse -- the reason
 */
#ifndef PERF_HISTORY_ACCEPTANCE_H
#define PERF_HISTORY_ACCEPTANCE_H

#include "store/store.h"
#include "vcs/commit.h"

#define ACCEPTANCE_EVERY_JOB "*"

struct acceptance {
    struct object_id commit;
    char *job_glob;
    char *reason;                     /* "" if none was given */
    char record[STORE_ID_LENGTH + 1]; /* its id; "" for a trailer */
};

/* Start from a zeroed one. */
struct acceptance_list {
    struct acceptance *items;
    size_t count, capacity;
};

/*
 * Adds those of a commit that stand: records first, the newest leading. It starts no process, and
 * reads nothing unless the commit has records.
 */
void acceptance_read(struct acceptance_list *out, struct store *store, const struct commit *commit);
/* The same for every commit that git log lists for `revisions`, which ends in NULL. */
int acceptance_read_range(struct acceptance_list *out, struct store *store, struct repo *repo,
                          const char *const *revisions);
void acceptance_list_free(struct acceptance_list *list);
/* Whether its glob matches one of `job_globs`, read as text, or the other way round. */
bool acceptance_bears_on(const struct acceptance *acceptance, const struct strlist *job_globs);

/* The first that covers the job with this full name, or NULL. */
const struct acceptance *acceptance_find(const struct acceptance_list *list, const char *job);

/* Both write between store_begin and store_commit. `reason` may be NULL. */
int acceptance_put(struct store *store, const struct commit *commit, const char *job_glob,
                   const char *reason);
/* Takes back one that came from a record. */
int acceptance_undo(struct store *store, const struct commit *commit,
                    const struct acceptance *acceptance);

#endif
