#include "run/staleness.h"

#include <fts.h>
#include <stdlib.h>

#include "util/file.h"
#include "util/text.h"

/* Make ignores changed flags, CMake keeps cached options, and both keep a dropped target's file. */
static const char *const build_files[] = {
    "Makefile*",      "makefile*", "GNUmakefile",       "*.mk",        "*.mak",
    "CMakeLists.txt", "*.cmake",   "CMakePresets.json", "meson.build", "meson*.txt",
    "meson.options",  "configure", "configure.*",       NULL,
};
static const char *const source_files[] = {"*.c", "*.cc", "*.cpp", "*.cxx",
                                           "*.C", "*.s",  "*.S",   NULL};
static const char *const header_files[] = {"*.h",   "*.hh",  "*.hpp", "*.hxx", "*.inc",
                                           "*.inl", "*.ipp", "*.tpp", "*.def", "*.tcc",
                                           "*.H",   "*.cuh", NULL};
static const char *const dependency_files[] = {"*.d",   "build.ninja", "CMakeCache.txt",
                                               ".deps", ".depend",     NULL};

static bool is_kind(const char *name, const char *const *globs)
{
    for (; *globs; globs++)
        if (text_matches(*globs, name))
            return true;
    return false;
}

static bool tracks_headers(const char *checkout)
{
    char *const roots[] = {(char *)checkout, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    bool found = false;
    for (const FTSENT *entry = walk ? fts_read(walk) : NULL; entry && !found;
         entry = fts_read(walk)) {
        const bool is_folder = entry->fts_info == FTS_D || entry->fts_info == FTS_DP;
        /* A folder such as conf.d is no dependency file. */
        found = is_folder ? text_equal(entry->fts_name, ".deps")
                          : is_kind(entry->fts_name, dependency_files);
    }
    if (walk)
        fts_close(walk);
    return found;
}

/* Changes name only files and submodules. */
static bool is_submodule(const char *checkout, const char *changed)
{
    char *path = path_join(checkout, changed);
    const bool is_folder = file_is_folder(path);
    free(path);
    return is_folder;
}

bool staleness_needs_clean_build(const struct strlist *changes, const char *checkout,
                                 const char *build)
{
    bool changes_header = false;
    for (size_t i = 0; i < changes->count; i++) {
        const bool is_deleted = changes->items[i][0] == 'D';
        const char *name = path_base(changes->items[i] + 1);
        const bool is_header = is_kind(name, header_files);
        if (is_kind(name, build_files) || is_submodule(checkout, changes->items[i] + 1) ||
            (is_deleted && (is_header || is_kind(name, source_files))))
            return true;
        if (!is_header && !is_kind(name, source_files) && strstr(build, name))
            return true; /* the build's own script */
        changes_header |= is_header;
    }
    return changes_header && !tracks_headers(checkout);
}
