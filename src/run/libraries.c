#include "run/libraries.h"

#include <dirent.h>
#include <stdlib.h>

#include "symbols/needs.h"
#include "util/file.h"
#include "util/text.h"
#include "vcs/repo.h"

/* The search ends after so many files, the nearest first. */
enum { ENTRIES_MAX = 200000, COMPARED_BYTES_MAX = 256 << 20 };

/* Most programs need no others, and so cause no search. */
static const char *const toolchain_libraries[] = {
    "libc.so",      "libm.so",     "libdl.so", "librt.so", "libpthread.so",
    "libstdc++.so", "libgcc_s.so", "ld-linux", "libperf-", NULL,
};

/* These hold other projects' libraries, which find one another by themselves. */
static const char *const foreign_folders[] = {"node_modules", "site-packages", NULL};

static bool is_library_name(const char *name)
{
    return text_after(name, "lib") && (text_ends_with(name, ".so") || strstr(name, ".so."));
}

static bool is_searched(const char *name)
{
    return (*name != '.' || text_equal(name, ".libs")) && !text_is_one_of(name, foreign_folders);
}

/* Adds their paths from `root`, folder by folder and the nearest first. It enters no link. */
static void list_libraries(struct strlist *found, const char *root)
{
    struct strlist folders = {0};
    strlist_add(&folders, ".");
    for (size_t i = 0, seen = 0; i < folders.count && seen < ENTRIES_MAX; i++) {
        char *path = path_join(root, folders.items[i]);
        DIR *folder = opendir(path);
        const struct dirent *entry = NULL;
        while (folder && seen++ < ENTRIES_MAX && (entry = readdir(folder))) {
            const char *name = entry->d_name;
            if (entry->d_type == DT_DIR && is_searched(name))
                strlist_take(&folders, path_join(folders.items[i], name));
            else if (entry->d_type != DT_DIR && is_library_name(name))
                strlist_take(found, xformat("%s/%s", folders.items[i], name));
        }
        if (folder)
            closedir(folder);
        free(path);
    }
    strlist_free(&folders);
}

static bool have_same_bytes(const char *root, const char *first, const char *second)
{
    struct buffer bytes[2] = {0};
    char *paths[] = {path_join(root, first), path_join(root, second)};
    const bool are_same = file_read(&bytes[0], paths[0], COMPARED_BYTES_MAX) == 0 &&
                          file_read(&bytes[1], paths[1], COMPARED_BYTES_MAX) == 0 &&
                          bytes[0].length == bytes[1].length &&
                          !memcmp(buffer_text(&bytes[0]), buffer_text(&bytes[1]), bytes[0].length);
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        buffer_free(&bytes[i]);
        free(paths[i]);
    }
    return are_same;
}

/* LD_LIBRARY_PATH outranks a program's own run path, and reaches the shell and its tools too. */
static bool is_safe_to_offer(const char *library, const struct strlist *all, const char *root)
{
    const char *name = path_base(library);
    if (text_starts_with_one_of(name, toolchain_libraries))
        return false;
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i] != library && text_equal(path_base(all->items[i]), name) &&
            !have_same_bytes(root, library, all->items[i]))
            return false;
    return true;
}

char *libraries_find_path(const char *root, const char *project)
{
    struct strlist libraries = {0}, tracked = {0}, refused = {0}, folders = {0}, offered = {0};
    list_libraries(&libraries, root);
    /* Not the checkout's own git, whose use would count as the job's; see run/sameness.h. */
    if (libraries.count)
        repo_list_tracked(&tracked, project, "./");
    for (size_t i = 0; i < libraries.count; i++) {
        char *parent = path_parent(libraries.items[i]);
        char *folder = xformat("%s%s", root, parent + 1); /* without the leading dot */
        /* The loader has no way to quote its separators. */
        if (!strlist_has(&refused, folder) &&
            (strpbrk(folder, ":;") || !is_safe_to_offer(libraries.items[i], &libraries, root)))
            strlist_add(&refused, folder);
        if (!strlist_has(&folders, folder) && !strlist_has(&tracked, libraries.items[i]))
            strlist_add(&folders, folder);
        free(folder);
        free(parent);
    }
    for (size_t i = 0; i < folders.count; i++)
        if (!strlist_has(&refused, folders.items[i]))
            strlist_add(&offered, folders.items[i]);
    char *path = strlist_join(&offered, ":");
    strlist_free(&libraries);
    strlist_free(&tracked);
    strlist_free(&refused);
    strlist_free(&folders);
    strlist_free(&offered);
    return path;
}

void libraries_offer(struct strlist *env, const char *path)
{
    if (!*path)
        return;
    const char *own = strlist_lookup(env, "LD_LIBRARY_PATH");
    const char *inherited = getenv("LD_LIBRARY_PATH");
    /* An empty item would stand for the current folder. */
    if (own && *own)
        strlist_take(env, xformat("LD_LIBRARY_PATH=%s:%s", own, path));
    else if (!own && inherited && *inherited)
        strlist_take(env, xformat("LD_LIBRARY_PATH=%s:%s", path, inherited));
    else
        strlist_take(env, xformat("LD_LIBRARY_PATH=%s", path));
}

/* The path, from `root`, of a library with one of the names; or NULL. */
static char *find_built(const char *root, const struct strlist *names)
{
    struct strlist libraries = {0};
    char *found = NULL;
    list_libraries(&libraries, root);
    for (size_t i = 0; i < libraries.count && !found; i++)
        if (strlist_has(names, path_base(libraries.items[i])))
            found = xstrdup(libraries.items[i]);
    strlist_free(&libraries);
    return found;
}

static char *examine_program(const struct supervised_command *command, const char *word)
{
    const char *own = strlist_lookup(&command->env, "LD_LIBRARY_PATH");
    struct strlist outside = {0}, names = {0};
    char *program = path_join(command->folder, word);
    if (file_is_program(program) && path_is_within(program, command->folder))
        needs_list_outside(&outside, program, command->folder,
                           own ? own : getenv("LD_LIBRARY_PATH"));
    for (size_t i = 0; i < outside.count; i++)
        if (!text_starts_with_one_of(outside.items[i], toolchain_libraries))
            strlist_add(&names, outside.items[i]);
    char *built = names.count ? find_built(command->folder, &names) : NULL;
    char *place = built ? path_parent(built) : NULL;
    char *warning =
        built ? xformat(
                    "%s looks for %s elsewhere, so changes to the build's own %s are not measured; "
                    "link with an rpath that leads to it, or give the job 'env: {LD_LIBRARY_PATH: "
                    "%s}'",
                    word, path_base(built), built, place)
              : NULL;
    free(place);
    free(built);
    free(program);
    strlist_free(&names);
    strlist_free(&outside);
    return warning;
}

char *libraries_find_unused(const struct supervised_command *command)
{
    static const char separators[] = " \t\n\"'<>|;&()";
    char *text = strlist_join(&command->argv, " ");
    char *warning = NULL;
    /* What such a command loads cannot be told without running it. */
    const bool steers_loader = strstr(text, "LD_LIBRARY_PATH") || strstr(text, "LD_PRELOAD") ||
                               strlist_lookup(&command->env, "LD_PRELOAD");
    char *rest = NULL;
    for (const char *word = strtok_r(text, separators, &rest); word && !steers_loader && !warning;
         word = strtok_r(NULL, separators, &rest))
        if (strchr(word, '/'))
            warning = examine_program(command, word);
    free(text);
    return warning;
}
