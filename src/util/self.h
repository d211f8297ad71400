/* Where this program is, and the files that are built and installed with it. */
#ifndef PERF_UTIL_SELF_H
#define PERF_UTIL_SELF_H

/* The program's absolute path, with links resolved. */
int self_path(char **path);
/* Finds `name` in the support folder, which is beside the program or under its prefix. */
int self_find_support(char **path, const char *name);
/* The same for LD_PRELOAD: a path with a space or a colon is reached by a link in `scratch`. */
int self_find_preload(char **path, const char *name, const char *scratch);

#endif
