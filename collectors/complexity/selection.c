#include "collectors/complexity/selection.h"

#include <fts.h>
#include <stdlib.h>

#include "collectors/complexity/build.h"
#include "symbols/module.h"
#include "symbols/name.h"
#include "util/error.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

enum {
    SUGGESTIONS_MAX = 5,
    FUNCTIONS_MAX = RUNTIME_NODES_MAX / 2, /* each must have room for a node */
    RESERVOIRS_MAX = 1 << 14,
};

#define RESERVOIR_BYTES_MAX ((size_t)1 << 32)

/* Reads "N", "NAME=N" or "NAME:N". `pattern` is NULL for the first, and the caller frees it. */
static bool parse_every(char **pattern, int64_t *every, const char *text)
{
    const char *number = text + strlen(text);
    while (number > text && !strchr("=:", number[-1]))
        number--;
    *pattern = number > text ? xstrndup(text, (size_t)(number - 1 - text)) : NULL;
    return number_parse_int(every, number + strspn(number, " ")) && *every >= 1;
}

int selection_init(struct selection *selection, const struct complexity_options *options)
{
    *selection = (struct selection){.options = options};
    for (size_t i = 0; i < options->every.count; i++) {
        char *pattern = NULL;
        int64_t every = 0;
        const bool is_sound = parse_every(&pattern, &every, options->every.items[i]);
        free(pattern);
        if (!is_sound)
            return error_set("every: expected N or NAME=N, with N at least 1, not '%s'",
                             options->every.items[i]);
    }
    return 0;
}

void selection_free(struct selection *selection)
{
    for (size_t i = 0; i < selection->function_count; i++) {
        free(selection->functions[i].name);
        free(selection->functions[i].source);
    }
    free(selection->functions);
    free(selection->stripped_module);
    names_free(&selection->paths);
    names_free(&selection->keys);
    names_free(&selection->candidates);
    buffer_free(&selection->modules);
    buffer_free(&selection->symbols);
    buffer_free(&selection->settings);
    *selection = (struct selection){0};
}

/* A rule that names the function goes before one for all. */
static uint64_t every_of(const struct strlist *rules, const char *name)
{
    int64_t general = 1;
    int64_t own = 0;
    for (size_t i = 0; i < rules->count; i++) {
        char *pattern = NULL;
        int64_t every = 1;
        parse_every(&pattern, &every, rules->items[i]);
        if (!pattern)
            general = every;
        else if (symbol_matches(pattern, name))
            own = every;
        free(pattern);
    }
    return (uint64_t)(own ? own : general);
}

static bool is_selected(const struct complexity_options *options, const struct symbol *symbol)
{
    bool is_wanted = !options->functions.count && !symbol->is_system;
    for (size_t i = 0; i < options->functions.count && !is_wanted; i++) {
        const char *pattern = options->functions.items[i];
        is_wanted = (!symbol->is_system || complexity_names_system(pattern)) &&
                    symbol_matches(pattern, symbol->name);
    }
    for (size_t i = 0; i < options->exclude.count && is_wanted; i++)
        is_wanted = !symbol_matches(options->exclude.items[i], symbol->name);
    return is_wanted;
}

/* The copies of a header's function are one function; statics of one name in two files are two. */
static size_t number_function(struct selection *selection, const struct symbol *symbol)
{
    char *key = xformat("%s\n%s", symbol->name, symbol->source ? symbol->source : "");
    const size_t number = names_intern(&selection->keys, key);
    free(key);
    if (number < selection->function_count)
        return number;
    *ARRAY_PUSH(selection->functions, selection->function_count, selection->function_capacity) =
        (struct selected_function){xstrdup(symbol->name), xstrdup(symbol->source)};
    char *identifier = symbol_identifier(symbol->name);
    const struct runtime_function settings = {runtime_hash_identifier(identifier),
                                              every_of(&selection->options->every, symbol->name)};
    buffer_add(&selection->settings, &settings, sizeof(settings));
    free(identifier);
    return number;
}

static bool has_identity(const struct selection *selection, uint64_t identity)
{
    const struct runtime_module *modules = (const void *)selection->modules.data;
    for (size_t i = 0; i < selection->modules.length / sizeof(*modules); i++)
        if (modules[i].identity == identity)
            return true;
    return false;
}

static uint32_t add_symbols(struct selection *selection, const struct module *module)
{
    uint32_t added = 0;
    for (size_t i = 0; i < module->inlined.count; i++)
        names_intern(&selection->candidates, module->inlined.items[i]);
    for (size_t i = 0; i < module->symbol_count; i++) {
        const struct symbol *symbol = &module->symbols[i];
        if (!symbol->is_system)
            names_intern(&selection->candidates, symbol->name);
        if (!module->calls_hooks || selection->function_count == FUNCTIONS_MAX ||
            !is_selected(selection->options, symbol))
            continue;
        const struct runtime_symbol entry = {symbol->address, number_function(selection, symbol)};
        buffer_add(&selection->symbols, &entry, sizeof(entry));
        added++;
    }
    return added;
}

bool selection_add_module(struct selection *selection, const char *path)
{
    const size_t known = selection->paths.list.count;
    if (names_intern(&selection->paths, path) < known ||
        text_equal(path_base(path), "libperf-runtime.so"))
        return false;
    struct module module;
    struct runtime_module entry = {
        .first_symbol = (uint32_t)(selection->symbols.length / sizeof(struct runtime_symbol))};
    const struct module_traits traits = module_probe(path);
    if (module_load(&module, path) == 0 && !has_identity(selection, module.identity)) {
        entry.identity = module.identity;
        /* The C library lands here when one of its inline functions is called. */
        entry.symbol_count =
            traits.calls_hooks || traits.links_runtime ? add_symbols(selection, &module) : 0;
        buffer_add(&selection->modules, &entry, sizeof(entry));
        selection->instrumented_modules += traits.calls_hooks || traits.links_runtime;
        if (module.calls_hooks && module.is_stripped)
            replace_string(&selection->stripped_module, path);
    }
    module_free(&module);
    return entry.symbol_count > 0;
}

void selection_add_folder(struct selection *selection, const char *folder)
{
    char *const roots[] = {(char *)folder, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    for (FTSENT *entry = walk ? fts_read(walk) : NULL; entry; entry = fts_read(walk)) {
        /* CMakeFiles holds the programs with which CMake tried the compiler. */
        if (entry->fts_info == FTS_D &&
            text_is_one_of(entry->fts_name,
                           (const char *const[]){".git", "CMakeFiles", "meson-private", NULL}))
            fts_set(walk, entry, FTS_SKIP);
        const struct module_traits traits =
            entry->fts_info == FTS_F ? module_probe(entry->fts_path) : (struct module_traits){0};
        if (traits.is_loadable && (traits.calls_hooks || traits.links_runtime))
            selection_add_module(selection, entry->fts_path);
    }
    if (walk)
        fts_close(walk);
}

static bool matches_selected(const struct selection *selection, const char *pattern)
{
    for (size_t i = 0; i < selection->function_count; i++)
        if (symbol_matches(pattern, selection->functions[i].name))
            return true;
    return false;
}

static char *explain_mismatch(const struct selection *selection, const char *option,
                              const char *pattern)
{
    const struct strlist *candidates = &selection->candidates.list;
    for (size_t i = 0; i < candidates->count; i++)
        if (symbol_matches(pattern, candidates->items[i]))
            return xformat(
                "%s: '%s' matches only functions that are not measured, such as %s: left out by "
                "'functions' or 'exclude', or not compiled with -finstrument-functions",
                option, pattern, candidates->items[i]);
    struct strlist nearest = {0};
    symbol_suggest(&nearest, pattern, candidates, SUGGESTIONS_MAX);
    char *list = strlist_join(&nearest, ", ");
    char *fault = xformat("%s: '%s' matches no function%s%s", option, pattern,
                          *list ? "; the nearest are " : "", list);
    free(list);
    strlist_free(&nearest);
    return fault;
}

char *selection_find_fault(const struct selection *selection)
{
    const struct complexity_options *options = selection->options;
    char *fault = NULL;
    for (size_t i = 0; i < options->functions.count && !fault; i++)
        if (!matches_selected(selection, options->functions.items[i]))
            fault = explain_mismatch(selection, "functions", options->functions.items[i]);
    for (size_t i = 0; i < options->every.count && !fault; i++) {
        char *pattern = NULL;
        int64_t every = 0;
        parse_every(&pattern, &every, options->every.items[i]);
        if (pattern && !matches_selected(selection, pattern))
            fault = explain_mismatch(selection, "every", pattern);
        free(pattern);
    }
    /* A glob may well be excluded at compile time, and so leave no symbol. */
    for (size_t i = 0; i < options->exclude.count && !fault; i++) {
        const char *pattern = options->exclude.items[i];
        bool is_known = strpbrk(pattern, "*?") || complexity_names_system(pattern);
        for (size_t j = 0; j < selection->candidates.list.count && !is_known; j++)
            is_known = symbol_matches(pattern, selection->candidates.list.items[j]);
        fault = is_known ? NULL : explain_mismatch(selection, "exclude", pattern);
    }
    return fault;
}

int selection_write_plan(struct runtime_plan *plan, const struct selection *selection,
                         const char *folder)
{
    const size_t capacity = (size_t)selection->options->samples;
    const size_t affordable = RESERVOIR_BYTES_MAX / runtime_reservoir_bytes(capacity);
    size_t reservoirs = selection->function_count * (RUNTIME_STRATUM_UNSIZED + 1);
    reservoirs = reservoirs < RESERVOIRS_MAX ? reservoirs : RESERVOIRS_MAX;
    plan->magic = RUNTIME_MAGIC;
    plan->arena_bytes =
        runtime_reservoir_offset(reservoirs < affordable ? reservoirs : affordable, capacity);
    plan->module_count = (uint32_t)(selection->modules.length / sizeof(struct runtime_module));
    plan->symbol_count = (uint32_t)(selection->symbols.length / sizeof(struct runtime_symbol));
    plan->function_count = (uint32_t)selection->function_count;
    plan->reservoir_capacity = (uint32_t)capacity;
    plan->throttles = !plan->counts_instructions && !selection->options->functions.count &&
                      !selection->options->every.count;

    struct buffer file = {0};
    buffer_add(&file, plan, sizeof(*plan));
    buffer_add(&file, selection->modules.data, selection->modules.length);
    buffer_add(&file, selection->symbols.data, selection->symbols.length);
    buffer_add(&file, selection->settings.data, selection->settings.length);
    char *path = path_join(folder, RUNTIME_PLAN_FILE);
    const int result = file_write(path, file.data, file.length);
    free(path);
    buffer_free(&file);
    return result;
}
