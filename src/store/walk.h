/*
 * Visits the files of a store's tree, in the order of their paths. The tree may be damaged or
 * foreign: a folder that cannot be read, and whatever has no place in the format, are visited too.
 */
#ifndef PERF_STORE_WALK_H
#define PERF_STORE_WALK_H

#include "store/internal.h"

enum store_file_kind {
    STORE_FILE_FORMAT,
    STORE_FILE_PROFILE,
    STORE_FILE_RECORD,
    STORE_FILE_INDEX,       /* says that its commit has records */
    STORE_FILE_FOREIGN,     /* another name or mode, or a folder that lies too deep */
    STORE_FILE_LOST_FOLDER, /* its tree object is missing or damaged */
};

/* It holds only during the visit. */
struct store_file {
    enum store_file_kind kind;
    const char *path;
    const char *name; /* the path's last part */
    const git_oid *id;
    char commit[STORE_ID_LENGTH + 1]; /* a full id, PROFILE_WORK, or empty */
};

/* A result other than 0 ends the walk, which returns it. */
typedef int store_visitor(const struct store_file *file, void *data);

/*
 * What `known` has at the same path is passed over, so the cost follows the difference between the
 * two. Either tree may be NULL.
 */
int store_walk(struct store *store, const git_tree *tree, const git_tree *known,
               store_visitor *visit, void *data);

#endif
