/* What checking and repairing share. */
#ifndef PERF_STORE_DAMAGE_H
#define PERF_STORE_DAMAGE_H

#include "store/internal.h"
#include "store/survey.h"

/* Damaged files are moved here, never deleted. Packs first wait in the other to be emptied. */
#define DAMAGED_FOLDER "damaged"
#define RESCUE_FOLDER ".git/rescue"
#define PACK_FOLDER ".git/objects/pack"

static inline enum store_side damage_side(const struct damage *damage)
{
    return damage->is_local ? STORE_LOCAL : STORE_SHARED;
}

/* Runs git on the store, in its folder, with `input_fd` or CHILD_FD_NULL. Returns its status. */
int damage_run_git(const struct store *store, int input_fd, const char *const *arguments);
/* Whether packed-refs, if there is one, can be read. */
bool damage_can_list_refs(const struct store *store);

/* Moves a file, if it exists, into a folder. Both are given from the store's folder. */
int rescue_move(const struct store *store, const char *path, const char *folder);
/* Replaces the damaged files that `found` names, keeping every object that can be read. */
int rescue_files(struct store *store, const struct survey *found);
/* Copies from another repository whatever can stand in for the losses. */
int rescue_from(struct store *store, const char *git_dir, const struct survey *losses);

struct salvaged_file {
    enum store_side side;
    char *path;
    git_oid id;
    int64_t commit_time; /* INT64_MAX for all but the profiles of commits */
};

struct salvage {
    struct salvaged_file *files; /* no path twice */
    size_t count, capacity;
    bool *refills; /* for each loss, whether a file belongs in it */
};

/* Searches all objects for the files that belong in the lost folders and refs. */
int salvage_find(struct salvage *out, struct store *store, const struct survey *losses);
void salvage_free(struct salvage *salvage);

#endif
