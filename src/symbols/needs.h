/* Where the dynamic loader would look for a program's libraries, read from the file alone. */
#ifndef PERF_SYMBOLS_NEEDS_H
#define PERF_SYMBOLS_NEEDS_H

#include "util/strlist.h"

/*
 * Adds the names of the libraries that `program`, run in `folder`, needs and does not find under
 * that folder. `library_path` is its LD_LIBRARY_PATH, or NULL. A file that is not ELF needs none.
 */
void needs_list_outside(struct strlist *names, const char *program, const char *folder,
                        const char *library_path);

#endif
