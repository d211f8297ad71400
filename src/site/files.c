#include "site/files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/error.h"
#include "util/folder.h"
#include "util/hash.h"
#include "util/text.h"

enum { FILE_BYTES_MAX = 1 << 30 };

static char *seal_of(const char *path, const char *content, size_t length)
{
    const uint64_t hash = hash_bytes(hash_text(HASH_START, path), content, length);
    const bool is_code = text_ends_with(path, ".css") || text_ends_with(path, ".js");
    return xformat("%s perf site %016" PRIx64 " %s\n", is_code ? "/*" : "<!--", hash,
                   is_code ? "*/" : "-->");
}

static bool is_sealed(const char *path, const struct buffer *content)
{
    char *seal = seal_of(path, "", 0);
    const size_t seal_length = strlen(seal);
    free(seal);
    if (content->length < seal_length)
        return false;
    const size_t length = content->length - seal_length;
    seal = seal_of(path, content->data, length);
    const bool holds = text_equal(content->data + length, seal);
    free(seal);
    return holds;
}

/* The kind of entry at `path`, following no link; 0 for none. */
static mode_t kind_at(const struct site_files *files, const char *path)
{
    struct stat status;
    return folder_stat(&status, files->folder, path) ? status.st_mode & S_IFMT : 0;
}

bool site_files_has(const struct site_files *files, const char *path)
{
    return kind_at(files, path) != 0;
}

bool site_files_read(struct buffer *out, const struct site_files *files, const char *path)
{
    return kind_at(files, path) == S_IFREG &&
           folder_read(out, files->folder, path, FILE_BYTES_MAX) == 0 && is_sealed(path, out);
}

static int read_unless_foreign(struct buffer *out, const struct site_files *files, const char *path)
{
    if (!site_files_has(files, path) || site_files_read(out, files, path))
        return 0;
    return error_set("%s/%s was not written by 'perf site', or has been edited since; move it "
                     "away, or choose another folder with -o",
                     files->folder, path);
}

int site_files_check(const struct site_files *files, const char *path)
{
    struct buffer content = {0};
    const int result = read_unless_foreign(&content, files, path);
    buffer_free(&content);
    return result;
}

static int write_file(struct site_files *files, const char *path, const struct buffer *content)
{
    char *full = path_join(files->folder, path);
    int result = folder_make_parent(full);
    if (!result)
        result = file_replace(full, content->data, content->length, 0666);
    files->written += !result;
    free(full);
    return result;
}

int site_files_put(struct site_files *files, const char *path, struct buffer *content)
{
    char *seal = seal_of(path, buffer_text(content), content->length);
    struct buffer old = {0};
    buffer_add_text(content, seal);
    names_intern(&files->kept, path);
    int result = read_unless_foreign(&old, files, path);
    if (!result && !text_equal(buffer_text(&old), buffer_text(content)))
        result = write_file(files, path, content);
    buffer_free(&old);
    free(seal);
    return result;
}

static int remove_if_stale(struct site_files *files, const char *path)
{
    struct buffer content = {0};
    int result = 0;
    if (!names_has(&files->kept, path) && site_files_read(&content, files, path)) {
        result = folder_remove_entry(files->folder, "%s", path);
        files->removed += !result;
    }
    buffer_free(&content);
    return result;
}

int site_files_sweep(struct site_files *files, const char *subfolder)
{
    if (kind_at(files, subfolder) != S_IFDIR)
        return 0;
    char *full = path_join(files->folder, subfolder);
    const size_t removed_before = files->removed;
    struct strlist names = {0};
    int result = folder_list(&names, full);
    for (size_t i = 0; i < names.count && !result; i++) {
        char *path = path_join(subfolder, names.items[i]);
        result = remove_if_stale(files, path);
        free(path);
    }
    if (names.count && files->removed - removed_before == names.count)
        rmdir(full);
    strlist_free(&names);
    free(full);
    return result;
}
