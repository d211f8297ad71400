/*
 * Where a store lies. Git deletes ignored files from a working tree, so the store's home is under
 * the common git directory, and the working tree has only a link to it, the entrance.
 */
#ifndef PERF_STORE_PLACE_H
#define PERF_STORE_PLACE_H

#include "vcs/repo.h"

struct store_place {
    char *home;
    char *entrance;       /* NULL for a bare repository, and for a store outside the working tree */
    const char *relative; /* the end of `entrance`, from the top of its working tree */
};

/* For the project in the folder `prefix`, unless `given` names a store by an absolute path. */
void store_place_find(struct store_place *out, const struct repo *repo, const char *prefix,
                      const char *given);
/*
 * Moves a store that lies at the entrance into the home, and mends the link. A kill at any step
 * loses nothing. Returns the folder to open, which is the entrance while its store cannot move.
 */
const char *store_place_settle(const struct store_place *place, const struct repo *repo,
                               bool will_write);
void store_place_free(struct store_place *place);

#endif
