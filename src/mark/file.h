/*
 * One source file on its way to being marked or unmarked. Planning reads it and changes nothing,
 * so that a caller can look at all its files before it writes the first.
 */
#ifndef PERF_MARK_FILE_H
#define PERF_MARK_FILE_H

#include <sys/stat.h>

#include "mark/scan.h"

enum mark_action { MARK_INSERT, MARK_REMOVE };

struct mark_file {
    char *path;      /* as given */
    char *real_path; /* with links resolved */
    struct stat status;
    struct buffer before, after;
    struct mark_sites sites; /* for MARK_INSERT; they point into `before` */
    size_t changed_functions;
};

/* Whether the name's ending is that of a C source or header. */
bool mark_is_c_file(const char *path);

/* Free the file whether or not this succeeds. */
int mark_file_plan(struct mark_file *out, const char *path, enum mark_action action);
bool mark_file_changes(const struct mark_file *file);
/* Replaces the file at once, keeping its mode and the symbolic links that lead to it. */
int mark_file_write(const struct mark_file *file);
/* Warns of each site that has a doubt, calling the file `name`. */
void mark_file_list_skipped(const struct mark_file *file, const char *name);
void mark_file_free(struct mark_file *file);

#endif
