/*
 * The site's folder. Each file that we write ends in a seal: a comment with a hash of its path and
 * its content. Only a file whose seal holds is ever replaced or removed, so the user's files and
 * edits are safe, and a run that was cut short leaves nothing to repair.
 *
 * Paths are relative to the folder, and are never made of users' text.
 */
#ifndef PERF_SITE_FILES_H
#define PERF_SITE_FILES_H

#include "util/buffer.h"
#include "util/names.h"

/* Set `folder`, and zero the rest. Free `kept` at the end. */
struct site_files {
    const char *folder;
    struct names kept; /* the paths that belong to the site as it is now */
    size_t written, removed;
};

/* Fails if something that is not ours stands at `path`. */
int site_files_check(const struct site_files *files, const char *path);
/* Adds the content of a file, and returns false unless it is ours. */
bool site_files_read(struct buffer *out, const struct site_files *files, const char *path);
bool site_files_has(const struct site_files *files, const char *path);

/* Seals `content` and writes it, unless the file already holds just that. */
int site_files_put(struct site_files *files, const char *path, struct buffer *content);
/* Removes our files in a subfolder that are not kept, and then the subfolder if that empties it. */
int site_files_sweep(struct site_files *files, const char *subfolder);

#endif
