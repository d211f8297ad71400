/* The size collector: turns the layout of each built file into series and a branch of the tree. */
#include <fnmatch.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "config/template.h"
#include "plugin/collector.h"
#include "profile/size_tree.h"
#include "symbols/layout.h"
#include "util/child.h"
#include "util/error.h"
#include "util/file.h"
#include "util/text.h"

/* Which files the size collector measures. Names are relative to the job's folder, or absolute. */

static bool size_files_is_glob(const char *pattern)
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

/* Adds the files that the patterns match, each once however many links it has. */
static int size_files_match(struct strlist *names, const char *folder,
                            const struct strlist *patterns)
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

/* Adds the program that the run's command names. */
static int size_files_of_command(struct strlist *names, struct collection *collection,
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

struct size_options {
    struct strlist files;
};

static const struct option_spec specs[] = {
    {"files", OPTION_TEXTS, offsetof(struct size_options, files), .value_name = "GLOB",
     .help = "the files to measure; ** spans folders (default: the command's program)"},
};
static const struct option_table table = OPTION_TABLE(specs, struct size_options);

struct totals {
    double file, kinds[LAYOUT_KINDS];
    bool has_elf;
};

static void add_size(struct profile *profile, const char *name, const char *metric, bool is_detail,
                     double bytes)
{
    const struct metric size = {metric, "B", {NOISE_NONE, SCOPE_FILE, .is_detail = is_detail}};
    series_add(profile_metric_series(profile, name, &size), bytes);
}

static void add_series(struct profile *profile, const char *name, const struct totals *totals)
{
    static const char *const details[] = {
        [LAYOUT_TEXT] = "text", [LAYOUT_DATA] = "data", [LAYOUT_BSS] = "bss"};
    const double *kinds = totals->kinds;
    add_size(profile, name, SIZE_METRIC_FILE, false, totals->file);
    if (!totals->has_elf)
        return;
    add_size(profile, name, SIZE_METRIC_LOADED, false,
             kinds[LAYOUT_TEXT] + kinds[LAYOUT_DATA] + kinds[LAYOUT_BSS]);
    for (size_t kind = 0; kind < COUNT_OF(details); kind++)
        add_size(profile, name, details[kind], true, kinds[kind]);
}

/* For each name, whether symbols of several sources have it. The caller frees the array. */
static bool *find_shared_names(const struct layout *layout)
{
    bool *is_shared = xcalloc(layout->names.list.count, sizeof(*is_shared));
    size_t *first = xcalloc(layout->names.list.count, sizeof(*first)); /* its part, plus 1 */
    for (size_t i = 0; i < layout->count; i++) {
        const struct layout_part *part = &layout->parts[i];
        if (part->symbol == LAYOUT_NONE)
            continue;
        if (!first[part->symbol])
            first[part->symbol] = i + 1;
        is_shared[part->symbol] |= layout->parts[first[part->symbol] - 1].source != part->source;
    }
    free(first);
    return is_shared;
}

static void add_branch(struct call_tree *tree, const char *name, const struct layout *layout)
{
    char *const *names = layout->names.list.items;
    bool *is_shared = find_shared_names(layout);
    const uint32_t file = call_tree_child_named(tree, CALL_NONE, name);
    tree->nodes[file].self = layout->is_elf ? 0 : (double)layout->file_bytes;
    for (size_t i = 0; i < layout->count; i++) {
        const struct layout_part *part = &layout->parts[i];
        uint32_t node = part->kind == LAYOUT_UNLOADED
                            ? call_tree_child_named(tree, file, SIZE_TREE_UNLOADED)
                            : file;
        node = call_tree_child_named(tree, node, names[part->section]);
        if (part->source != LAYOUT_NONE && is_shared[part->symbol]) {
            char *label = xformat("%s [%s]", names[part->symbol], names[part->source]);
            node = call_tree_child_named(tree, node, label);
            free(label);
        } else if (part->symbol != LAYOUT_NONE) {
            node = call_tree_child_named(tree, node, names[part->symbol]);
        }
        tree->nodes[node].self += (double)part->bytes;
    }
    free(is_shared);
}

static void add_warnings(struct profile *profile, const char *name, const struct layout *layout)
{
    if (layout->is_stripped)
        profile_warn(profile, "%s is stripped, so only the symbols that it exports are named",
                     name);
    if (layout->is_thin_archive)
        profile_warn(profile, "%s is a thin archive, which holds no code; name its objects", name);
    if (layout->loads_marker)
        profile_warn(profile,
                     "%s holds the path that it was built in, so a clone elsewhere gives other "
                     "sizes; build with -ffile-prefix-map=$PWD=.",
                     name);
}

static void add_to_totals(struct totals *totals, const struct layout *layout)
{
    totals->file += (double)layout->file_bytes;
    totals->has_elf |= layout->is_elf;
    for (size_t i = 0; i < layout->count; i++)
        totals->kinds[layout->parts[i].kind] += (double)layout->parts[i].bytes;
}

static int measure_file(struct profile *profile, struct totals *all, const char *folder,
                        const char *name)
{
    struct layout layout;
    char *path = path_join(folder, name);
    char *marker = path_join(folder, "");
    int result = layout_read(&layout, path, marker);
    if (result < 0) {
        result = error_prefix("cannot measure %s", name);
    } else {
        struct totals own = {0};
        add_to_totals(&own, &layout);
        add_to_totals(all, &layout);
        add_series(profile, name, &own);
        add_branch(&profile->tree, name, &layout);
        add_warnings(profile, name, &layout);
    }
    layout_free(&layout);
    free(marker);
    free(path);
    return result;
}

static int expand_pattern(struct strlist *patterns, const char *pattern,
                          const struct strlist *variables)
{
    struct strlist used = {0};
    int result = 0;
    template_list_variables(&used, pattern);
    for (size_t i = 0; i < used.count && !result; i++) {
        const char *name = used.items[i];
        if (text_equal(name, "size"))
            result = error_set("'files' cannot use '$size', since one build serves all sizes");
        else if (!strlist_lookup(variables, name) && !getenv(name))
            result =
                error_set("undefined variable '$%s' in 'files'; add it to the job's matrix", name);
    }
    strlist_take(patterns, template_expand(pattern, variables));
    strlist_free(&used);
    return result;
}

static int list_files(struct strlist *names, struct collection *collection,
                      const struct collector_run *run)
{
    const struct strlist *given = &((const struct size_options *)collection->options)->files;
    if (!given->count)
        return size_files_of_command(names, collection, run);
    struct strlist patterns = {0};
    int result = 0;
    for (size_t i = 0; i < given->count && !result; i++)
        result = expand_pattern(&patterns, given->items[i], run->variables);
    if (result == 0)
        result = size_files_match(names, collection->folder, &patterns);
    strlist_free(&patterns);
    return result;
}

/* The patterns decide, not their matches, so that every commit has a sum or none has. */
static bool wants_sum(const struct size_options *options)
{
    const struct strlist *files = &options->files;
    return files->count > 1 || (files->count && size_files_is_glob(files->items[0]));
}

static void prepend_sum(struct profile *profile, const struct totals *all)
{
    const size_t others = profile->series_count;
    add_series(profile, SIZE_ALL_FILES, all);
    const size_t count = profile->series_count;
    struct series *rotated = xcalloc(count, sizeof(*rotated));
    for (size_t i = 0; i < count; i++)
        rotated[i] = profile->series[(others + i) % count];
    memcpy(profile->series, rotated, count * sizeof(*rotated));
    profile_reindex(profile);
    free(rotated);
}

static int measure_sizes(struct collection *collection, const struct collector_run *run)
{
    struct profile *profile = collection->profile;
    /* One build serves all of the job's runs and sizes. */
    if (run->is_warmup || profile->series_count)
        return 0;
    struct strlist names = {0};
    struct totals all = {0};
    int result = list_files(&names, collection, run);
    for (size_t i = 0; i < names.count && !result; i++)
        result = measure_file(profile, &all, collection->folder, names.items[i]);
    if (!result && wants_sum(collection->options))
        prepend_sum(profile, &all);
    if (result < 0) {
        outcome_set(&collection->failure, OUTCOME_FAILED, error_message(), NULL);
        collection->failure_is_general = true;
    }
    call_tree_set_cost(&profile->tree, SIZE_TREE_METRIC, "B");
    profile->tree.lacks_calls = true;
    strlist_free(&names);
    return 0;
}

const struct collector size_collector = {
    .about =
        {
            .name = "size",
            .summary = "the size of built files, and for ELF by section and symbol",
            .description =
                "Records each file's size on disk (bytes). Of a program, shared library, object\n"
                "or static archive in ELF it also records what is loaded (text + data + bss),\n"
                "and a tree of sections and symbols, from which check and compare name what grew.\n"
                "\n"
                "It never runs the command, and a job that names its files needs none.\n",
            .options = &table,
        },
    .repeat = {.least_rounds = 1, .most_rounds = 1},
    .needs_no_command = true,
    .measure = measure_sizes,
};
