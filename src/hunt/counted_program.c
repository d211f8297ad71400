#include "hunt/counted_program.h"

#include <stdlib.h>

#include "counts/attribution.h"
#include "symbols/checkout_path.h"
#include "util/error.h"
#include "util/text.h"

static size_t counter_of(const struct counted_program *program, size_t module,
                         const struct counted_record *record)
{
    return program->starts[module] + record->counter / COUNTS_STRIDE_BYTES * COUNTS_PER_PAGE +
           record->counter % COUNTS_PAGE_BYTES / sizeof(uint64_t);
}

/* Moves outwards through what was inlined, to the first line of the project. */
static struct counter find_own_line(struct counted_program *program,
                                    const struct code_scopes *scopes, char *const *paths,
                                    struct code_address place)
{
    while (!paths[place.position.file] && place.scope != NO_CODE_SCOPE &&
           scopes->items[place.scope].parent != NO_CODE_SCOPE)
        place = (struct code_address){0, scopes->items[place.scope].parent,
                                      scopes->items[place.scope].call};
    if (!paths[place.position.file] || place.scope == NO_CODE_SCOPE)
        return (struct counter){0};
    const char *function = scopes->functions.list.items[scopes->items[place.scope].function];
    return (struct counter){0, (uint32_t)names_intern(&program->files, paths[place.position.file]),
                            place.position.line,
                            (uint32_t)names_intern(&program->functions, function)};
}

static void describe_counters(struct counted_program *program, size_t number)
{
    const struct counted_module *module = &program->map.modules[number];
    const struct strlist *files = &module->scopes.files.list;
    char **paths = xcalloc(files->count, sizeof(*paths));
    for (size_t i = 0; i < files->count; i++)
        paths[i] = checkout_path_in_project(files->items[i], program->folder);
    program->records[number] = xcalloc(module->count, sizeof(struct counter));
    for (size_t i = 0; i < module->count; i++) {
        struct counter *counter =
            &program->counters[counter_of(program, number, &module->records[i])];
        const double weight =
            counter->weight +
            counted_record_cost(&module->records[i], COUNTS_EIGHTHS) / COUNTS_EIGHTHS;
        program->records[number][i] =
            find_own_line(program, &module->scopes, paths, module->places[i]);
        if (!counter->line)
            *counter = program->records[number][i];
        counter->weight = weight;
    }
    for (size_t i = 0; i < files->count; i++)
        free(paths[i]);
    free(paths);
}

int counted_program_read(struct counted_program *out, const char *counts, const char *folder)
{
    *out = (struct counted_program){folder};
    struct counted_run *map = &out->map;
    if (counted_run_read_maps(map, counts) < 0)
        return ERROR_FAILED;
    if (map->unreadable.count)
        return error_set("%s cannot be counted, as it was stripped or deleted; keep it as the "
                         "linker wrote it",
                         map->unreadable.items[0]);
    if (!map->count)
        return error_set("it cannot be counted, as its command ran no code that the build "
                         "compiled; have the build call gcc or clang by a bare name or through CC");
    counted_run_place(map);
    out->starts = xcalloc(map->count + 1, sizeof(*out->starts));
    out->records = xcalloc(map->count, sizeof(struct counter *));
    for (size_t i = 0; i < map->count; i++) {
        for (size_t j = 0; j < map->modules[i].count; j++) {
            const size_t page = counter_of(out, i, &map->modules[i].records[j]) / COUNTS_PER_PAGE;
            if (page * COUNTS_PER_PAGE >= out->count)
                out->count = (page + 1) * COUNTS_PER_PAGE;
        }
        out->starts[i + 1] = out->count;
    }
    out->counters = xcalloc(out->count, sizeof(*out->counters));
    for (size_t i = 0; i < map->count; i++)
        describe_counters(out, i);
    return 0;
}

void counted_program_free(struct counted_program *program)
{
    for (size_t i = 0; program->records && i < program->map.count; i++)
        free(program->records[i]);
    free(program->records);
    counted_run_free(&program->map);
    free(program->starts);
    free(program->counters);
    names_free(&program->files);
    names_free(&program->functions);
    *program = (struct counted_program){0};
}

static int compare_with_hit(const void *key, const void *item)
{
    const uint32_t wanted = *(const uint32_t *)key, counter = ((const struct hit *)item)->counter;
    return (wanted > counter) - (wanted < counter);
}

uint64_t hits_count_of(const struct hits *hits, uint32_t counter)
{
    const struct hit *hit =
        hits->count ? bsearch(&counter, hits->items, hits->count, sizeof(*hit), compare_with_hit)
                    : NULL;
    return hit ? hit->count : 0;
}

enum role {
    ROLE_NONE,
    ROLE_LOOPS,     /* a chosen block ends in it, so it holds the loop or a part of that */
    ROLE_IS_CALLED, /* it is itself entered too often, so the loop lies in a caller */
};

static void find_roles(enum role *roles, const struct counted_program *program, size_t number,
                       const bool *is_chosen)
{
    const struct counted_module *module = &program->map.modules[number];
    size_t later = SIZE_MAX;
    for (size_t i = module->count; i--;) {
        const struct counter *place = &program->records[number][i];
        const size_t counter = counter_of(program, number, &module->records[i]);
        const enum counts_record kind = module->records[i].kind;
        const uint32_t scope = module->places[i].scope;
        const bool is_entry = kind == COUNTS_ENTRY && scope != NO_CODE_SCOPE &&
                              module->scopes.items[scope].parent == NO_CODE_SCOPE;
        const enum role role = is_entry                                  ? ROLE_IS_CALLED
                               : kind == COUNTS_CODE && counter != later ? ROLE_LOOPS
                                                                         : ROLE_NONE;
        if (is_chosen[counter] && place->line && role > roles[place->function])
            roles[place->function] = role;
        later = kind == COUNTS_CODE ? counter : later;
    }
}

/* Whether a record's function only serves a loop in another, called or inlined. */
static bool is_in_helper(const enum role *roles, const struct counted_program *program,
                         size_t number, size_t record)
{
    const struct code_scopes *scopes = &program->map.modules[number].scopes;
    const struct counter *own = &program->records[number][record];
    for (uint32_t scope = program->map.modules[number].places[record].scope;
         own->line && scope != NO_CODE_SCOPE; scope = scopes->items[scope].parent) {
        size_t function = 0;
        if (names_find(&function, &program->functions,
                       scopes->functions.list.items[scopes->items[scope].function]) &&
            roles[function] >= (function == own->function ? ROLE_IS_CALLED : ROLE_LOOPS))
            return true;
    }
    return false;
}

/* All calls stay, since they lead from a library's template to the line that uses it. */
static void keep_chosen(struct counted_run *out, const struct counted_program *program,
                        const struct hits *hits, const bool *is_chosen, const enum role *roles)
{
    for (size_t i = 0; i < program->map.count; i++) {
        const struct counted_module *module = &program->map.modules[i];
        struct counted_module *copy = ARRAY_PUSH(out->modules, out->count, out->capacity);
        *copy = (struct counted_module){module->id, xstrdup(module->path)};
        for (size_t j = 0; j < module->count; j++) {
            struct counted_record record = module->records[j];
            const size_t counter = counter_of(program, i, &record);
            record.count = hits_count_of(hits, (uint32_t)counter);
            if (record.count &&
                (record.kind == COUNTS_CALL || record.kind == COUNTS_ENTRY ||
                 (is_chosen[counter] && !(roles && is_in_helper(roles, program, i, j)))))
                *ARRAY_PUSH(copy->records, copy->count, copy->capacity) = record;
        }
    }
}

/* Returns whether the line is the project's. */
static bool find_costliest(struct source_place *out, const struct counted_program *program,
                           const struct hits *hits, const bool *is_chosen, const enum role *roles)
{
    /* A line outside the project is named only if the project's own cost next to nothing. */
    static const double outside_share = 0.01;
    struct counted_run run = {0};
    struct profile profile = {0};
    struct strlist inline_assembly = {0};
    const struct line_table *table = &profile.lines;
    keep_chosen(&run, program, hits, is_chosen, roles);
    attribution_add(&profile, &inline_assembly, &run, 1, program->folder);
    double most = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct costed_line *line = &table->lines[i];
        const char *file = table->files.list.items[line->file];
        const bool is_own = line->number && names_has(&program->files, file);
        const double cost = *line_table_costs(table, i) * (is_own ? 1 : outside_share);
        if (cost <= most)
            continue;
        most = cost;
        replace_string(&out->function, table->functions.list.items[line->function]);
        replace_string(&out->file, file);
        out->line = line->number;
    }
    strlist_free(&inline_assembly);
    profile_free(&profile);
    counted_run_free(&run);
    return names_has(&program->files, out->file);
}

/* In a recursion, every function is entered too often. Those that call on are a part of it. */
static void find_callers(enum role *roles, const struct counted_program *program,
                         const bool *is_chosen)
{
    for (size_t i = 0; i < program->map.count; i++) {
        const struct counted_module *module = &program->map.modules[i];
        for (size_t j = 0; j < module->count; j++)
            if (module->records[j].kind == COUNTS_CALL && program->records[i][j].line &&
                is_chosen[counter_of(program, i, &module->records[j])])
                roles[program->records[i][j].function] = ROLE_LOOPS;
    }
}

void counted_program_blame(struct source_place *out, const struct counted_program *program,
                           const struct hits *hits, const bool *is_chosen)
{
    enum role *roles = xcalloc(program->functions.list.count, sizeof(*roles));
    for (size_t i = 0; i < program->map.count; i++)
        find_roles(roles, program, i, is_chosen);
    *out = (struct source_place){0};
    if (!find_costliest(out, program, hits, is_chosen, roles)) {
        find_callers(roles, program, is_chosen);
        if (!find_costliest(out, program, hits, is_chosen, roles))
            find_costliest(out, program, hits, is_chosen, NULL);
    }
    free(roles);
}

static struct counter place_frame(const struct counted_program *program, struct hunt_frame frame)
{
    for (size_t i = 0; i < program->map.count; i++) {
        const struct counted_module *module = &program->map.modules[i];
        size_t low = 0, high = module->id == frame.module ? module->count : 0;
        while (low < high) {
            const size_t middle = low + (high - low) / 2;
            if (module->records[middle].address <= frame.address)
                low = middle + 1;
            else
                high = middle;
        }
        if (low)
            return program->records[i][low - 1];
    }
    return (struct counter){0};
}

static uint64_t order_of(struct counter place)
{
    return (uint64_t)place.file << 32 | place.line;
}

void counted_program_place_crash(struct source_place *out, const struct counted_program *program,
                                 const struct hunt_notes *notes)
{
    const bool has_overflowed = notes->stack_bytes >= HUNT_STACK_BYTES;
    struct counter chosen = {0};
    /* The outer frames of an overflow are all in the cycle, wherever in it the stack ran out. */
    for (size_t i = has_overflowed && notes->frame_count == HUNT_FRAMES_MAX ? HUNT_FRAMES_MAX / 4
                                                                            : 0;
         i < notes->frame_count && i < HUNT_FRAMES_MAX; i++) {
        const struct counter place = place_frame(program, notes->frames[i]);
        if (place.line && (!chosen.line || (has_overflowed && order_of(place) < order_of(chosen))))
            chosen = place;
    }
    *out = (struct source_place){0};
    if (chosen.line)
        *out = (struct source_place){xstrdup(program->functions.list.items[chosen.function]),
                                     xstrdup(program->files.list.items[chosen.file]), chosen.line};
}

size_t counted_program_count_lines(const struct counted_program *program, const bool *is_chosen)
{
    struct names lines = {0};
    for (size_t i = 0; i < program->map.count; i++) {
        const struct counted_module *module = &program->map.modules[i];
        for (size_t j = 0; j < module->count; j++) {
            const struct counter *place = &program->records[i][j];
            if (place->line &&
                (!is_chosen || is_chosen[counter_of(program, i, &module->records[j])]))
                names_intern_key(&lines,
                                 (const uint32_t[NAMES_KEY_PARTS]){place->file, place->line});
        }
    }
    const size_t count = lines.list.count;
    names_free(&lines);
    return count;
}

bool source_place_equal(const struct source_place *left, const struct source_place *right)
{
    return left->line == right->line && text_equal(left->file, right->file);
}

void source_place_free(struct source_place *place)
{
    free(place->function);
    free(place->file);
    *place = (struct source_place){0};
}
