#include "run/built_files.h"

#include <fnmatch.h>
#include <fts.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/clock.h"
#include "util/file.h"
#include "util/folder.h"
#include "util/text.h"

/* For each file it has a stamp, a space, the path and a zero byte. */
#define RECORD ".git/perf-files"

enum { RECORD_BYTES_MAX = 1 << 30 };

static int compare_names(const FTSENT **left, const FTSENT **right)
{
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

/* No program can set a file's change time. A folder's tells only that its entries changed. */
static char *describe(const FTSENT *entry, const char *path)
{
    const struct stat *status = entry->fts_statp;
    const bool is_folder = S_ISDIR(status->st_mode);
    return xformat("%o,%lld,%lld %s", (unsigned)status->st_mode,
                   is_folder ? 0 : (long long)status->st_size,
                   is_folder ? 0 : (long long)clock_ns_of(status->st_ctim), path);
}

static bool scan(struct strlist *lines, const char *checkout)
{
    char *const roots[] = {(char *)checkout, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, compare_names);
    bool is_whole = walk != NULL;
    for (FTSENT *entry = NULL; walk && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            is_whole = false;
        else if (entry->fts_level > 0 && entry->fts_info != FTS_DP)
            strlist_take(lines, describe(entry, entry->fts_path + strlen(checkout) + 1));
        if (entry->fts_info == FTS_D && text_equal(entry->fts_name, ".git"))
            fts_set(walk, entry, FTS_SKIP);
    }
    if (walk)
        fts_close(walk);
    return is_whole;
}

static bool read_record(struct strlist *lines, const char *checkout)
{
    struct buffer record = {0};
    if (folder_read(&record, checkout, RECORD, RECORD_BYTES_MAX) == 0)
        strlist_split(lines, buffer_text(&record), record.length, '\0');
    buffer_free(&record);
    return lines->count > 0;
}

static const char *path_of(const char *line)
{
    const char *space = strchr(line, ' ');
    return space ? space + 1 : line;
}

/* A checkout that cannot be listed in full gets an empty record, which counts as none. */
int built_files_record(const char *checkout)
{
    struct strlist lines = {0};
    struct buffer record = {0};
    const bool is_whole = scan(&lines, checkout);
    for (size_t i = 0; is_whole && i < lines.count; i++)
        buffer_add(&record, lines.items[i], strlen(lines.items[i]) + 1);
    char *path = path_join(checkout, RECORD);
    const int result = file_write(path, buffer_text(&record), record.length);
    free(path);
    buffer_free(&record);
    strlist_free(&lines);
    return result;
}

static void take_paths(struct strlist *paths, struct strlist *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        strlist_add(paths, path_of(lines->items[i]));
    strlist_free(lines);
}

bool built_files_list(struct strlist *paths, const char *checkout)
{
    struct strlist lines = {0};
    const bool is_read = read_record(&lines, checkout);
    take_paths(paths, &lines);
    return is_read;
}

bool built_files_list_present(struct strlist *paths, const char *checkout)
{
    struct strlist lines = {0};
    const bool is_whole = scan(&lines, checkout);
    take_paths(paths, &lines);
    return is_whole;
}

/* A folder on the way to a kept path stays too. */
static bool is_kept(const char *path, const struct strlist *kept)
{
    bool is_found = false;
    for (size_t i = 0; i < kept->count && !is_found; i++) {
        const char *below = text_after(kept->items[i], path);
        char *pattern =
            xstrndup(kept->items[i], strlen(kept->items[i]) - text_ends_with(kept->items[i], "/"));
        is_found = text_equal(path_base(pattern), ".") || (below && *below == '/') ||
                   fnmatch(pattern, path, FNM_PATHNAME | FNM_LEADING_DIR) == 0;
        free(pattern);
    }
    return is_found;
}

bool built_files_restore(const char *checkout, const struct strlist *kept)
{
    struct strlist recorded = {0};
    struct strlist present = {0};
    struct strlist added = {0};
    bool is_restored = read_record(&recorded, checkout) && scan(&present, checkout);
    size_t found = 0;
    for (size_t i = 0; i < present.count; i++) {
        if (found < recorded.count && text_equal(present.items[i], recorded.items[found]))
            found++;
        else if (!is_kept(path_of(present.items[i]), kept))
            strlist_add(&added, path_of(present.items[i]));
    }
    is_restored = is_restored && found == recorded.count;
    for (size_t i = 0; i < added.count && is_restored; i++)
        is_restored = folder_remove_entry(checkout, "%s", added.items[i]) == 0;
    strlist_free(&added);
    strlist_free(&present);
    strlist_free(&recorded);
    return is_restored;
}
