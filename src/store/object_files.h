/* The files that hold a store's objects: listing them and deleting them. */
#ifndef PERF_STORE_OBJECT_FILES_H
#define PERF_STORE_OBJECT_FILES_H

#include "store/internal.h"

struct pack_file {
    char *stem; /* its path without .pack or .idx */
    uint64_t bytes;
};

struct object_files {
    struct strlist loose;    /* ids */
    struct pack_file *packs; /* smallest first */
    size_t pack_count, pack_capacity;
};

/* The objects of one pack alone, or NULL if it cannot be opened. */
git_odb *object_files_open_pack(const char *stem);

void object_files_list(struct object_files *out, const struct store *store);
/* The same without the loose objects, which may be many. */
void object_files_list_packs(struct object_files *out, const struct store *store);
/* From a sample of one folder in 16. */
size_t object_files_estimate_loose(const struct store *store);
/* Leaves a pack out of the list, and so on the disk. */
void object_files_spare(struct object_files *files, const char *stem);
/* Adds the ids of all the objects. A pack whose index cannot be read is spared. */
void object_files_read_ids(struct strlist *ids, struct object_files *files);
void object_files_free(struct object_files *files);

/* These two need the store's locks, so that nothing else is adding files. */
int object_files_delete(const struct object_files *files, const struct store *store);
void object_files_delete_leftovers(const struct store *store);

/* Adding a pack to the store, and checking that its objects can be read. */

/*
 * Makes a pack of these objects. When it returns 0, each was read back and the pack is synced.
 * `replaced` spares the pack if it has one of the same name.
 */
int pack_write(struct object_files *replaced, const struct store *store, const struct strlist *ids);
/* Whether each object can be read from `objects`, and has the content its id says. */
int pack_check_objects(git_odb *objects, const struct strlist *ids);

#endif
