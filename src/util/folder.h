/* The operations of file.h, for an entry that is given by its folder and its name below that. */
#ifndef PERF_UTIL_FOLDER_H
#define PERF_UTIL_FOLDER_H

#include <sys/stat.h>

#include "util/file.h"

int folder_read(struct buffer *out, const char *folder, const char *name, size_t limit);
/* A small file's text without trailing white space, or NULL if it cannot be read. */
char *folder_read_text(const char *folder, const char *name);
/* Replaces the file with formatted text. Its folder must exist. */
int folder_write(const char *folder, const char *name, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same, but it makes the folders on the way. */
int folder_create_file(const char *folder, const char *name, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Removes the file or folder with the formatted name. A missing one is no error. */
int folder_remove_entry(const char *folder, const char *format, ...) PRINTF_LIKE(2, 3);
/* Adds the paths of what the folder `name` holds, sorted. A missing folder holds nothing. */
void folder_list_paths(struct strlist *paths, const char *folder, const char *name);
/* Follows no link. False if there is no such entry. */
bool folder_stat(struct stat *out, const char *folder, const char *name);

int folder_make_parent(const char *path);

#endif
