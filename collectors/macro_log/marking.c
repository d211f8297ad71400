#include "collectors/macro_log/marking.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>

#include "mark/file.h"
#include "util/error.h"
#include "util/folder.h"
#include "util/hash.h"
#include "util/interrupt.h"
#include "util/names.h"
#include "util/text.h"
#include "vcs/repo.h"

/*
 * Each checkout undoes the marks, and marking again would make every file look new to the build.
 * So this file holds a "hash=seconds.nanoseconds" for each marked file, and one that comes out the
 * same gets its time back. Checkouts take turns, so a file that any of them has marked is not
 * reported on again.
 */
#define STAMPS_FILE ".git/perf-marks"

enum { STAMPS_BYTES_MAX = 64 << 20 };

struct stamps {
    struct names hashes;
    struct timespec *times;
    size_t capacity;
    struct buffer next; /* the file's new text */
};

void macro_log_describe_build(struct special_build *out, const void *options)
{
    strlist_add_list(&out->edits, &((const struct macro_log_options *)options)->mark);
}

static void read_stamps(struct stamps *stamps, const char *checkout)
{
    struct buffer text = {0};
    struct strlist lines = {0};
    if (folder_read(&text, checkout, STAMPS_FILE, STAMPS_BYTES_MAX) == 0)
        strlist_split(&lines, buffer_text(&text), text.length, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        char *time = strchr(lines.items[i], '=');
        const char *fraction = time ? strchr(time, '.') : NULL;
        if (!fraction)
            continue;
        *time++ = '\0';
        const size_t number = names_intern(&stamps->hashes, lines.items[i]);
        stamps->times =
            array_reserve(stamps->times, &stamps->capacity, number + 1, sizeof(*stamps->times));
        stamps->times[number] =
            (struct timespec){strtol(time, NULL, 10), strtol(fraction + 1, NULL, 10)};
    }
    strlist_free(&lines);
    buffer_free(&text);
}

/* A failure here only costs a compilation. */
static void keep_time(struct stamps *stamps, const struct mark_file *file, const char *hash)
{
    size_t number = 0;
    struct stat status;
    const bool is_known = stamps->times && names_find(&number, &stamps->hashes, hash);
    if (is_known && mark_file_changes(file))
        utimensat(AT_FDCWD, file->real_path,
                  (struct timespec[]){{.tv_nsec = UTIME_OMIT}, stamps->times[number]}, 0);
    if (stat(file->real_path, &status) == 0)
        buffer_printf(&stamps->next, "%s=%jd.%09ld\n", hash, (intmax_t)status.st_mtim.tv_sec,
                      status.st_mtim.tv_nsec);
}

static char *hash_source(const struct mark_file *file, const char *name)
{
    const struct buffer *text = mark_file_changes(file) ? &file->after : &file->before;
    return xformat("%016" PRIx64,
                   hash_bytes(hash_text(HASH_START, name), text->data, text->length));
}

/* Lists only tracked files, since a fresh checkout would lack what a build generated. */
static int list_sources(struct strlist *sources, const char *root)
{
    struct strlist paths = {0};
    int result = repo_list_tracked(&paths, root, "");
    for (size_t i = 0; i < paths.count && !result; i++) {
        char *path = path_join(root, paths.items[i]);
        char *real = realpath(path, NULL);
        const char *inside = real ? text_after(real, root) : NULL;
        if (text_equal(real, path) && folder_has(path, ".git")) {
            char *submodule = xformat("%s/", paths.items[i]);
            result = repo_list_tracked(&paths, path, submodule);
            free(submodule);
        } else if (inside && *inside == '/' && mark_is_c_file(path) && !file_is_folder(real)) {
            strlist_add(sources, paths.items[i]);
        }
        free(real);
        free(path);
    }
    strlist_free(&paths);
    return result;
}

/* `*` crosses folders by itself, so a `**` folder also has to stand for none. */
static bool matches(const char *glob, const char *path)
{
    struct buffer plain = {0};
    for (const char *at = text_after(glob, "./") ? glob + 2 : glob; *at;) {
        const char *behind = text_after(at, "**/");
        if (!behind)
            buffer_add_char(&plain, *at);
        at = behind ? behind : at + 1;
    }
    const bool is_match = text_matches(glob, path) || text_matches(buffer_text(&plain), path) ||
                          (!text_after(glob, "./") && text_matches(glob, path_base(path)));
    buffer_free(&plain);
    return is_match;
}

static int choose(bool *is_chosen, const struct strlist *sources, const struct strlist *globs)
{
    for (size_t i = 0; i < globs->count; i++) {
        bool is_used = false;
        for (size_t j = 0; j < sources->count; j++)
            if (matches(globs->items[i], sources->items[j]))
                is_used = is_chosen[j] = true;
        if (!is_used)
            return error_set("mark: '%s' matches no C file of this commit; give a path from the "
                             "project's folder, such as 'src/*.c', or a file's name",
                             globs->items[i]);
    }
    return 0;
}

static int mark_source(struct stamps *stamps, const struct names *reported, const char *root,
                       const char *name)
{
    struct mark_file file;
    char *path = path_join(root, name);
    int result = mark_file_plan(&file, path, MARK_INSERT);
    if (result == 0)
        result = mark_file_write(&file);
    if (result == 0) {
        char *hash = hash_source(&file, name);
        keep_time(stamps, &file, hash);
        if (!names_has(reported, hash))
            mark_file_list_skipped(&file, name);
        free(hash);
    }
    mark_file_free(&file);
    free(path);
    if (result < 0)
        return result;
    return interrupt_check();
}

static char *find_checkout(const char *root)
{
    char *top = xstrdup(root);
    while (*top && !folder_has(top, ".git"))
        *strrchr(top, '/') = '\0';
    if (!*top)
        replace_string(&top, root);
    return top;
}

static void read_stamps_of_all(struct stamps *stamps, const char *checkout)
{
    struct strlist checkouts = {0};
    folder_list_paths(&checkouts, checkout, "..");
    for (size_t i = 0; i < checkouts.count; i++)
        read_stamps(stamps, checkouts.items[i]);
    strlist_free(&checkouts);
}

static void stamps_free(struct stamps *stamps)
{
    buffer_free(&stamps->next);
    names_free(&stamps->hashes);
    free(stamps->times);
}

static int mark_chosen(const char *root, const struct strlist *sources, const bool *is_chosen)
{
    struct stamps own = {0}, all = {0};
    char *checkout = find_checkout(root);
    read_stamps(&own, checkout);
    read_stamps_of_all(&all, checkout);
    int result = 0;
    for (size_t i = 0; i < sources->count && !result; i++)
        if (is_chosen[i])
            result = mark_source(&own, &all.hashes, root, sources->items[i]);
    if (result == 0)
        result = folder_write(checkout, STAMPS_FILE, "%s", buffer_text(&own.next));
    stamps_free(&all);
    stamps_free(&own);
    free(checkout);
    return result;
}

int macro_log_edit_checkout(const char *folder, const void *options)
{
    const struct strlist *globs = &((const struct macro_log_options *)options)->mark;
    if (!globs->count)
        return 0;
    char *root = realpath(folder, NULL);
    if (!root)
        return error_set_errno("cannot open %s", folder);
    struct strlist sources = {0};
    int result = list_sources(&sources, root);
    bool *is_chosen = xcalloc(sources.count + 1, sizeof(*is_chosen));
    if (result == 0)
        result = choose(is_chosen, &sources, globs) < 0 ? ERROR_FAILED
                                                        : mark_chosen(root, &sources, is_chosen);
    free(is_chosen);
    strlist_free(&sources);
    free(root);
    return result;
}
