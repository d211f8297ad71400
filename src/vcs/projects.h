/*
 * The subfolders in which `perf init` has set up a project. A hook runs at the top of the working
 * tree, and a search of a large one would keep the commit waiting. The list is private to the
 * clone, so a colleague's project is not measured until it is asked for.
 */
#ifndef PERF_VCS_PROJECTS_H
#define PERF_VCS_PROJECTS_H

#include "vcs/repo.h"

/* Adds the folders, relative to the top. */
void projects_list(struct strlist *prefixes, const struct repo *repo);
/* Whether the hook would find the project. It always finds one at the top. */
bool projects_have(const struct repo *repo, const char *prefix);
int projects_add(const struct repo *repo, const char *prefix);
/*
 * A hook that lies outside the repository may serve all of the user's clones, strangers' among
 * them. It must not run the config of one in which `perf init` was never run.
 */
bool projects_welcome_hook(const struct repo *repo, const char *hook_file);

#endif
