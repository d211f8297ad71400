#include "counts/attribution.h"

#include <stdlib.h>

#include "symbols/checkout_path.h"

/* Where a cost goes. The line may also be NOWHERE as yet, or MANY for several places. */
struct charge {
    size_t line; /* in the profile's table */
    uint32_t node;
};
#define NOWHERE SIZE_MAX
#define MANY (SIZE_MAX - 1)

/* A function as the linker knows it. */
struct function {
    const char *name; /* NULL unless it is counted */
    double entries, direct_calls;
    struct charge owner; /* the project's line that all calls of it lead back to */
};

/* A direct call, from a line of the project or else from within another function. */
struct call {
    struct charge from;
    size_t caller, callee;
    const char *file, *function; /* with `line`, where it is written */
    uint32_t line;
    double count;
};

struct attribution {
    struct profile *profile;
    const char *folder;
    struct names hashes; /* of the functions' names */
    struct function *functions;
    size_t function_count, function_capacity;
    struct call *calls;
    size_t call_count, call_capacity;
};

/* What is worked out once for a module. */
struct sources {
    const struct counted_module *module;
    char **paths;      /* for each file: relative to the project, or NULL if it lies outside */
    size_t *functions; /* for each outermost scope: its place in the attribution's, plus 1 */
    uint32_t *nodes;   /* for each scope: its node plus 1, once it has one */
    double *costs;     /* for each scope: what was charged to it */
};

static size_t number_function(struct attribution *attribution, uint64_t hash)
{
    const size_t number =
        names_intern_key(&attribution->hashes,
                         (const uint32_t[NAMES_KEY_PARTS]){(uint32_t)hash, (uint32_t)(hash >> 32)});
    if (number == attribution->function_count)
        ARRAY_PUSH(attribution->functions, attribution->function_count,
                   attribution->function_capacity)
            ->owner.line = NOWHERE;
    return number;
}

static uint32_t outermost(const struct code_scopes *scopes, uint32_t scope)
{
    while (scope != NO_CODE_SCOPE && scopes->items[scope].parent != NO_CODE_SCOPE)
        scope = scopes->items[scope].parent;
    return scope;
}

static const char *function_of(const struct sources *sources, uint32_t scope)
{
    const struct code_scopes *scopes = &sources->module->scopes;
    return scope == NO_CODE_SCOPE ? "[unknown]"
                                  : scopes->functions.list.items[scopes->items[scope].function];
}

/* Library code between two of the project's functions, as around a lambda, gets no node. */
static uint32_t node_of(struct call_tree *tree, const struct sources *sources, uint32_t scope)
{
    const struct code_scope *scopes = sources->module->scopes.items;
    if (scope == NO_CODE_SCOPE)
        return call_tree_child_named(tree, CALL_NONE, function_of(sources, scope));
    while (!sources->nodes[scope]) {
        uint32_t first = scope, parent = CALL_NONE;
        for (uint32_t at = scope; scopes[at].parent != NO_CODE_SCOPE && parent == CALL_NONE;
             at = scopes[at].parent) {
            if (!sources->paths[scopes[at].call.file])
                continue;
            parent = sources->nodes[scopes[at].parent] - 1;
            first = parent == CALL_NONE ? scopes[at].parent : first;
        }
        sources->nodes[first] =
            call_tree_child_named(tree, parent, function_of(sources, first)) + 1;
    }
    return sources->nodes[scope] - 1;
}

/* Moves outwards through what was inlined, to the first line of the project. False if there is
 * none. */
static bool find_own_line(struct code_address *place, const struct sources *sources)
{
    const struct code_scope *scopes = sources->module->scopes.items;
    while (!sources->paths[place->position.file] && place->scope != NO_CODE_SCOPE &&
           scopes[place->scope].parent != NO_CODE_SCOPE)
        *place = (struct code_address){place->address, scopes[place->scope].parent,
                                       scopes[place->scope].call};
    return sources->paths[place->position.file] != NULL;
}

static const char *file_at(const struct sources *sources, const struct code_address *place)
{
    const char *own = sources->paths[place->position.file];
    return own ? own : sources->module->scopes.files.list.items[place->position.file];
}

static struct charge charge_at(struct attribution *attribution, const struct sources *sources,
                               struct code_address place)
{
    const char *file = file_at(sources, &place);
    struct profile *profile = attribution->profile;
    return (struct charge){line_table_add(&profile->lines, file, place.position.line,
                                          function_of(sources, place.scope)),
                           node_of(&profile->tree, sources, place.scope)};
}

/* The function that a place lies in, as the linker knows it; or NOWHERE. */
static size_t function_around(const struct sources *sources, const struct code_address *place)
{
    const uint32_t scope = outermost(&sources->module->scopes, place->scope);
    return scope == NO_CODE_SCOPE ? NOWHERE : sources->functions[scope] - 1;
}

static void open_sources(struct sources *out, struct attribution *attribution,
                         const struct counted_module *module)
{
    const struct code_scopes *scopes = &module->scopes;
    *out = (struct sources){module, xcalloc(scopes->files.list.count, sizeof(char *)),
                            xcalloc(scopes->count, sizeof(size_t)),
                            xcalloc(scopes->count, sizeof(uint32_t)),
                            xcalloc(scopes->count, sizeof(double))};
    for (size_t i = 0; i < scopes->files.list.count; i++)
        out->paths[i] = checkout_path_in_project(scopes->files.list.items[i], attribution->folder);
    for (size_t i = 0; i < module->count; i++) {
        const uint32_t scope = outermost(scopes, module->places[i].scope);
        if (module->records[i].kind != COUNTS_ENTRY)
            continue;
        const size_t number = number_function(attribution, module->records[i].weight);
        attribution->functions[number].entries += (double)module->records[i].count;
        attribution->functions[number].name = function_of(out, scope);
        if (scope != NO_CODE_SCOPE)
            out->functions[scope] = number + 1;
    }
}

static void list_calls(struct attribution *attribution, const struct sources *sources)
{
    const struct counted_module *module = sources->module;
    for (size_t i = 0; i < module->count; i++) {
        struct code_address place = module->places[i];
        if (module->records[i].kind != COUNTS_CALL)
            continue;
        struct call call = {{NOWHERE},
                            function_around(sources, &place),
                            number_function(attribution, module->records[i].weight)};
        if (find_own_line(&place, sources))
            call.from = charge_at(attribution, sources, place);
        call.file = file_at(sources, &place);
        call.function = function_of(sources, place.scope);
        call.line = place.position.line;
        call.count = (double)module->records[i].count;
        attribution->functions[call.callee].direct_calls += call.count;
        *ARRAY_PUSH(attribution->calls, attribution->call_count, attribution->call_capacity) = call;
    }
}

/* An owner only ever goes from nowhere to one line to many, so this ends. */
static void find_owners(const struct attribution *attribution)
{
    struct function *functions = attribution->functions;
    for (size_t i = 0; i < attribution->function_count; i++)
        if (functions[i].entries > functions[i].direct_calls)
            functions[i].owner.line = MANY; /* some calls came through a pointer */
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (size_t i = 0; i < attribution->call_count; i++) {
            const struct call *call = &attribution->calls[i];
            struct charge *owner = &functions[call->callee].owner;
            const struct charge from = call->from.line != NOWHERE ? call->from
                                       : call->caller != NOWHERE  ? functions[call->caller].owner
                                                                  : (struct charge){MANY};
            if (from.line == NOWHERE || from.line == owner->line || owner->line == MANY)
                continue;
            *owner = owner->line == NOWHERE ? from : (struct charge){MANY};
            has_changed = true;
        }
    }
}

static void add_record(struct attribution *attribution, struct strlist *inline_assembly,
                       const struct sources *sources, size_t index, size_t size_place)
{
    const struct counted_record *record = &sources->module->records[index];
    struct code_address place = sources->module->places[index];
    struct profile *profile = attribution->profile;
    const size_t function = function_around(sources, &place);
    if (record->kind == COUNTS_ENTRY)
        place.scope = outermost(&sources->module->scopes, place.scope);
    const bool is_owned = !find_own_line(&place, sources) && function != NOWHERE &&
                          attribution->functions[function].owner.line < MANY;
    if (record->kind == COUNTS_ENTRY && !is_owned) {
        const uint32_t node = node_of(&profile->tree, sources, place.scope);
        profile->tree.nodes[node].calls += (double)record->count;
    }
    if (record->kind == COUNTS_ENTRY || record->kind == COUNTS_CALL)
        return;
    const struct charge charge =
        is_owned ? attribution->functions[function].owner : charge_at(attribution, sources, place);
    const double cost = counted_record_cost(record, record->count);
    line_table_costs(&profile->lines, charge.line)[size_place] += cost;
    profile->tree.nodes[charge.node].self += cost;
    if (!is_owned && place.scope != NO_CODE_SCOPE)
        sources->costs[place.scope] += cost;
    if (record->kind == COUNTS_INLINE) {
        const struct costed_line *line = &profile->lines.lines[charge.line];
        char *text = xformat("%s:%u", profile->lines.files.list.items[line->file], line->number);
        if (!strlist_has(inline_assembly, text))
            strlist_add(inline_assembly, text);
        free(text);
    }
}

static void add_call_sites(struct call_sites *sites, const struct attribution *attribution)
{
    for (size_t i = 0; i < attribution->call_count; i++) {
        const struct call *call = &attribution->calls[i];
        const char *callee = attribution->functions[call->callee].name;
        if (callee && call->count > 0)
            call_sites_add(sites, call->file, call->line, call->function, callee)->calls +=
                call->count;
    }
    for (size_t i = 0; i < attribution->function_count; i++) {
        const struct function *function = &attribution->functions[i];
        if (function->entries > function->direct_calls)
            call_sites_add(sites, "", 0, "", function->name)->calls +=
                function->entries - function->direct_calls;
    }
}

static void add_inlined_sites(struct call_sites *sites, const struct sources *sources)
{
    const struct code_scopes *scopes = &sources->module->scopes;
    for (uint32_t i = (uint32_t)scopes->count; i--;) {
        struct code_address place = {0, scopes->items[i].parent, scopes->items[i].call};
        if (place.scope == NO_CODE_SCOPE || sources->costs[i] == 0)
            continue;
        sources->costs[place.scope] += sources->costs[i];
        find_own_line(&place, sources);
        call_sites_add(sites, file_at(sources, &place), place.position.line,
                       function_of(sources, place.scope), function_of(sources, i))
            ->inlined += sources->costs[i];
    }
}

static void close_sources(struct sources *sources)
{
    for (size_t i = 0; i < sources->module->scopes.files.list.count; i++)
        free(sources->paths[i]);
    free(sources->paths);
    free(sources->functions);
    free(sources->nodes);
    free(sources->costs);
}

void attribution_add(struct profile *profile, struct strlist *inline_assembly,
                     struct counted_run *run, double size, const char *folder)
{
    struct attribution attribution = {profile, folder};
    struct sources *sources = xcalloc(run->count, sizeof(*sources));
    const size_t size_place = line_table_add_size(&profile->lines, size);
    counted_run_place(run);
    for (size_t i = 0; i < run->count; i++) {
        open_sources(&sources[i], &attribution, &run->modules[i]);
        list_calls(&attribution, &sources[i]);
    }
    find_owners(&attribution);
    struct call_sites *sites =
        size_place + 1 == profile->lines.size_count ? &profile->lines.calls : NULL;
    if (sites)
        add_call_sites(sites, &attribution);
    for (size_t i = 0; i < run->count; i++) {
        for (size_t j = 0; j < run->modules[i].count; j++)
            add_record(&attribution, inline_assembly, &sources[i], j, size_place);
        if (sites)
            add_inlined_sites(sites, &sources[i]);
        close_sources(&sources[i]);
    }
    free(sources);
    free(attribution.calls);
    free(attribution.functions);
    names_free(&attribution.hashes);
}
