/* Files, folders and paths. Errors name the path; a missing file is ERROR_NOT_FOUND. */
#ifndef PERF_UTIL_FILE_H
#define PERF_UTIL_FILE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "util/buffer.h"
#include "util/strlist.h"

/* Appends the file to `out`, and refuses one of more than `limit` bytes. */
int file_read(struct buffer *out, const char *path, size_t limit);
/* The same, and the refusal ends in `cure`. */
int file_read_or_advise(struct buffer *out, const char *path, size_t limit, const char *cure);
/* The same for an open descriptor, which errors call `name`. */
int file_read_fd(struct buffer *out, int fd, const char *name, size_t limit);
/* A small file's text without trailing white space, or NULL if it cannot be read. */
char *file_read_trimmed(const char *path);

/* Writes every byte, or returns false with errno set. */
bool file_write_fd(int fd, const void *bytes, size_t length);
/* Writes in place, so it suits a path that the user named, which may be a device or a link. */
int file_write(const char *path, const void *bytes, size_t length);
/* Writes aside and renames, so that readers see the old file or the new one. */
int file_replace(const char *path, const void *bytes, size_t length, mode_t mode);
int file_replace_text(const char *path, const char *text);

bool file_exists(const char *path);
bool file_is_folder(const char *path);
bool file_is_program(const char *path);
/* Whether `folder` has an entry called `name`. */
bool folder_has(const char *folder, const char *name);

/* Makes the folder and its parents. */
int folder_make(const char *path);
/* Adds the names in a folder, sorted, without "." and "..". */
int folder_list(struct strlist *names, const char *path);
/* Removes a file or a whole folder, following no link. A missing one is no error. */
int folder_remove(const char *path);
/* The room that a file or a whole folder takes on disk, following no link; 0 if it is missing. */
uint64_t folder_measure(const char *path);
/* Makes a private folder under $TMPDIR. */
int folder_make_temporary(char **path);

/* `name` under `folder`, or `name` itself when it is absolute. */
NEVER_NULL char *path_join(const char *folder, const char *name);
NEVER_NULL char *path_parent(const char *path);
NEVER_NULL const char *path_base(const char *path);
/* Whether `path` is `folder` or lies under it, once links are resolved. Both must exist. */
bool path_is_within(const char *path, const char *folder);

/*
 * Takes an flock (LOCK_EX or LOCK_SH, perhaps with LOCK_NB) on a file that it creates, and returns
 * the descriptor, whose closing releases it. With LOCK_NB a busy lock is ERROR_NOT_FOUND.
 */
int file_lock(const char *path, int operation);
/* Closes a descriptor unless it is negative, and sets it to -1. */
void file_close(int *fd);

#endif
