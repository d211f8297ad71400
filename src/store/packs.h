/* Adding a pack to the store, and checking that its objects can be read. */
#ifndef PERF_STORE_PACKS_H
#define PERF_STORE_PACKS_H

#include "store/object_files.h"

/*
 * Makes a pack of these objects. When it returns 0, each was read back and the pack is synced.
 * `replaced` spares the pack if it has one of the same name.
 */
int pack_write(struct object_files *replaced, const struct store *store, const struct strlist *ids);
/* Whether each object can be read from `objects`, and has the content its id says. */
int pack_check_objects(git_odb *objects, const struct strlist *ids);

#endif
