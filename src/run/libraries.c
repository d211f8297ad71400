#include "run/libraries.h"

#include <dirent.h>
#include <stdlib.h>

#include "symbols/needs.h"
#include "util/file.h"
#include "util/text.h"

/* The search ends after so many files, the nearest first. */
enum { ENTRIES_MAX = 50000 };

/* Most programs need no others, and so cause no search. */
static const char *const toolchain_libraries[] = {
    "libc.so",      "libm.so",     "libdl.so", "librt.so", "libpthread.so",
    "libstdc++.so", "libgcc_s.so", "ld-linux", "libperf-", NULL,
};

/* The path, from `root`, of a file with one of the names; or NULL. It enters no link. */
static char *find_built(const char *root, const struct strlist *names)
{
    struct strlist folders = {0};
    char *found = NULL;
    strlist_add(&folders, ".");
    for (size_t i = 0, seen = 0; i < folders.count && seen < ENTRIES_MAX && !found; i++) {
        char *path = path_join(root, folders.items[i]);
        DIR *folder = opendir(path);
        const struct dirent *entry = NULL;
        while (folder && !found && seen++ < ENTRIES_MAX && (entry = readdir(folder))) {
            const char *name = entry->d_name;
            if (entry->d_type == DT_DIR && (*name != '.' || text_equal(name, ".libs")))
                strlist_take(&folders, path_join(folders.items[i], name));
            else if (strlist_has(names, name))
                found = path_join(folders.items[i], name);
        }
        if (folder)
            closedir(folder);
        free(path);
    }
    strlist_free(&folders);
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
                    "link with an rpath, or give the job 'env: {LD_LIBRARY_PATH: %s}'",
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
