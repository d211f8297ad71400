#include "collectors/size/files.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "util/child.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

bool size_files_is_glob(const char *pattern)
{
    return strpbrk(pattern, "*?[") != NULL;
}

static char *name_below(const char *parent, const char *name)
{
    return xformat("%s%s%s", parent, !*parent || text_ends_with(parent, "/") ? "" : "/", name);
}

static bool is_real_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Adds the entries of `parent` that match. One that cannot be listed has none, as in a shell. */
static void add_entries(struct strlist *out, const char *folder, const char *parent,
                        const char *glob, bool wants_folders)
{
    struct strlist entries = {0};
    char *path = path_join(folder, parent);
    const bool is_listed = folder_list(&entries, path) == 0;
    for (size_t i = 0; is_listed && i < entries.count; i++) {
        const char *entry = entries.items[i];
        char *inner = path_join(path, entry);
        if ((text_equal(glob, entry) || fnmatch(glob, entry, FNM_PERIOD) == 0) &&
            (!wants_folders || is_real_folder(inner)))
            strlist_take(out, name_below(parent, entry));
        free(inner);
    }
    free(path);
    strlist_free(&entries);
}

/* glob(3) lacks `**`, and would read the folder's own path as a pattern. */
static void expand(struct strlist *names, const char *folder, const char *pattern)
{
    struct strlist steps = {0};
    strlist_split(&steps, pattern, strlen(pattern), '/');
    if (steps.count && text_equal(steps.items[steps.count - 1], "**"))
        strlist_add(&steps, "*");
    strlist_add(names, *pattern == '/' ? "/" : "");
    for (size_t i = 0; i < steps.count; i++) {
        const char *step = steps.items[i];
        if (text_equal(step, "."))
            continue;
        if (text_equal(step, "**")) {
            for (size_t j = 0; j < names->count; j++)
                add_entries(names, folder, names->items[j], "*", true);
            continue;
        }
        struct strlist next = {0};
        for (size_t j = 0; j < names->count; j++) {
            if (size_files_is_glob(step))
                add_entries(&next, folder, names->items[j], step, false);
            else
                strlist_take(&next, name_below(names->items[j], step));
        }
        strlist_free(names);
        *names = next;
    }
    strlist_sort(names);
    strlist_free(&steps);
}

static int add_matches(struct strlist *names, struct names *seen, const char *folder,
                       const char *pattern)
{
    struct strlist matches = {0};
    bool has_file = false, has_folder = false, has_other = false;
    expand(&matches, folder, pattern);
    for (size_t i = 0; i < matches.count; i++) {
        char *path = path_join(folder, matches.items[i]);
        struct stat status;
        const bool exists = stat(path, &status) == 0;
        free(path);
        has_folder |= exists && S_ISDIR(status.st_mode);
        has_other |= exists;
        if (!exists || !S_ISREG(status.st_mode))
            continue;
        has_file = true;
        char *identity = xformat("%ju %ju", (uintmax_t)status.st_dev, (uintmax_t)status.st_ino);
        if (names_intern(seen, identity) == names->count)
            strlist_add(names, matches.items[i]);
        free(identity);
    }
    strlist_free(&matches);
    if (has_file)
        return 0;
    if (has_folder)
        return error_set("'%s' is a folder; for the files in it, write '%s%s**'", pattern, pattern,
                         text_ends_with(pattern, "/") ? "" : "/");
    if (has_other)
        return error_set("'%s' is not a regular file", pattern);
    return error_set("%s '%s'; name what the build makes, relative to the project's folder",
                     size_files_is_glob(pattern) ? "no file matches" : "there is no file", pattern);
}

int size_files_match(struct strlist *names, const char *folder, const struct strlist *patterns)
{
    struct names seen = {0};
    int result = 0;
    for (size_t i = 0; i < patterns->count && !result; i++)
        result = add_matches(names, &seen, folder, patterns->items[i]);
    names_free(&seen);
    return result;
}

/* The one relative path that starts a command of the script, as in `sort in | ./app >out`. */
static char *find_script_program(const char *script)
{
    struct strlist programs = {0};
    bool is_clear = true;
    for (const char *at = script; *(at += strspn(at, " \t\n;|&()"));) {
        char *word = xstrndup(at, strcspn(at, " \t\n;|&()<>"));
        const bool is_prefix = strchr(word, '=') || text_equal(word, "exec");
        is_clear &= !text_equal(word, "cd");
        if (!is_prefix && *word != '/' && strchr(word, '/') && !strlist_has(&programs, word))
            strlist_add(&programs, word);
        at += is_prefix ? strlen(word) : strcspn(at, "\n;|&()");
        free(word);
    }
    char *program = is_clear && programs.count == 1 && !strpbrk(programs.items[0], "$'\"\\`")
                        ? xstrdup(programs.items[0])
                        : NULL;
    strlist_free(&programs);
    return program;
}

int size_files_of_command(struct strlist *names, struct collection *collection,
                          const struct collector_run *run)
{
    const struct strlist *argv = &run->command->argv;
    if (!argv->count)
        return error_set("the job has no command to take a program from; name the files, as in "
                         "collectors: {size: {files: [build/app]}}");
    const bool is_script = argv->count > 2 && text_equal(argv->items[0], "/bin/sh") &&
                           text_equal(argv->items[1], "-c");
    char *program = is_script ? find_script_program(argv->items[2]) : xstrdup(argv->items[0]);
    if (!program)
        return error_set("the command is a shell script without one clear program; name the "
                         "files, as in collectors: {size: {files: [build/app]}}");
    struct strlist found = {0};
    if (!strchr(program, '/') && !folder_has(collection->folder, program))
        child_find_programs(&found, program);
    if (found.count)
        profile_warn(collection->profile,
                     "%s was found on PATH; to measure what the project builds, name it in 'files'",
                     program);
    char *patterns[] = {found.count ? found.items[0] : program, NULL};
    const int result =
        size_files_match(names, collection->folder, &(struct strlist){patterns, 1, 2});
    strlist_free(&found);
    free(program);
    return result;
}
