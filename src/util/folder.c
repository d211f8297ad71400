#include "util/folder.h"

#include <stdlib.h>

#include "util/error.h"

int folder_read(struct buffer *out, const char *folder, const char *name, size_t limit)
{
    char *path = path_join(folder, name);
    const int result = file_read(out, path, limit);
    free(path);
    return result;
}

char *folder_read_text(const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    char *text = file_read_trimmed(path);
    free(path);
    return text;
}

PRINTF_LIKE(4, 0)
static int write_formatted(const char *folder, const char *name, bool makes_folders,
                           const char *format, va_list values)
{
    struct buffer text = {0};
    buffer_vprintf(&text, format, values);
    char *path = path_join(folder, name);
    const int result = makes_folders && folder_make_parent(path) < 0
                           ? ERROR_FAILED
                           : file_replace_text(path, buffer_text(&text));
    free(path);
    buffer_free(&text);
    return result;
}

int folder_write(const char *folder, const char *name, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int result = write_formatted(folder, name, false, format, values);
    va_end(values);
    return result;
}

int folder_create_file(const char *folder, const char *name, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    const int result = write_formatted(folder, name, true, format, values);
    va_end(values);
    return result;
}

int folder_remove_entry(const char *folder, const char *format, ...)
{
    struct buffer path = {0};
    va_list values;
    buffer_printf(&path, "%s/", folder);
    va_start(values, format);
    buffer_vprintf(&path, format, values);
    va_end(values);
    const int result = folder_remove(path.data);
    buffer_free(&path);
    return result;
}

void folder_list_paths(struct strlist *paths, const char *folder, const char *name)
{
    struct strlist names = {0};
    char *path = path_join(folder, name);
    folder_list(&names, path);
    for (size_t i = 0; i < names.count; i++)
        strlist_take(paths, path_join(path, names.items[i]));
    strlist_free(&names);
    free(path);
}

bool folder_stat(struct stat *out, const char *folder, const char *name)
{
    char *path = path_join(folder, name);
    const bool exists = lstat(path, out) == 0;
    free(path);
    return exists;
}

int folder_make_parent(const char *path)
{
    char *parent = path_parent(path);
    const int result = folder_make(parent);
    free(parent);
    return result;
}
