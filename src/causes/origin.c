#include "causes/origin.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "symbols/debug_name.h"
#include "symbols/name.h"
#include "util/text.h"

enum {
    CHAIN_MAX = 32,
    CALLEE_SEARCH_EDITS_MAX = 200,
    OUTSKIRTS = 3,    /* lines beyond those that ran, which may still be the function's */
    IDLE_PENALTY = 8, /* in lines of distance, for an edit that has no instructions */
    MOVED_PENALTY = 1000,
};

struct placed_edit {
    uint32_t function, file; /* either may be MAP_NONE */
    bool has_run;
    bool is_indented;
    char *defined; /* the name that it declares or defines, or NULL */
};

/* A function on the way up, and its line that leads down to the cost. */
struct link {
    uint32_t function, file, line;
    bool is_inferred; /* it is at or above a call that is a guess */
};

static bool is_word_char(char character)
{
    return isalnum((unsigned char)character) || character == '_';
}

static char *find_defined_name(const char *text)
{
    const char *macro = text_after(text + strspn(text, " \t"), "#define ");
    const char *end = macro ? macro + strspn(macro, " \t") : text + strcspn(text, "=[;(");
    if (!*end)
        return NULL;
    while (macro && is_word_char(*end))
        end++;
    while (end > text && end[-1] == ' ')
        end--;
    const char *start = end;
    while (start > text && is_word_char(start[-1]))
        start--;
    static const char *const keywords[] = {"if",    "for",    "while",    "switch", "return",
                                           "break", "sizeof", "continue", NULL};
    char *name = xstrndup(start, (size_t)(end - start));
    if (*name && !isdigit((unsigned char)*name) && !text_is_one_of(name, keywords))
        return name;
    free(name);
    return NULL;
}

static bool mentions(const char *text, const char *word)
{
    for (const char *at = text; at && (at = strstr(at, word)); at++)
        if ((at == text || !is_word_char(at[-1])) && !is_word_char(at[strlen(word)]))
            return true;
    return false;
}

static uint32_t distance(uint32_t left, uint32_t right)
{
    return left > right ? left - right : right - left;
}

static struct placed_edit place_edit(const struct cost_map *map, const struct edit *edit)
{
    struct placed_edit placed = {MAP_NONE, MAP_NONE};
    const uint32_t number = edit->place.line;
    const bool is_indented = isspace((unsigned char)*edit->text);
    uint32_t nearest = UINT32_MAX;
    size_t file = 0;
    if (names_find(&file, &map->files, edit->place.file))
        placed.file = (uint32_t)file;
    for (size_t i = 0; placed.file != MAP_NONE && i < map->line_count; i++) {
        const struct map_line *line = &map->lines[i];
        const uint32_t gap = distance(line->number, number);
        if (line->file != file || gap >= nearest || !line->number ||
            line->number < edit->declaration.first || line->number > edit->declaration.last)
            continue;
        const struct map_function *function = &map->functions[line->function];
        if (gap <= (is_indented ? OUTSKIRTS : 0) ||
            (function->file == file && function->first <= number && number <= function->last)) {
            nearest = gap;
            placed.function = line->function;
        }
    }
    placed.is_indented = is_indented;
    placed.has_run = nearest == 0;
    if (edit->place.state == LINE_CHANGED && (!is_indented || placed.function == MAP_NONE))
        placed.defined = find_defined_name(edit->text);
    /* A function that moved as a whole has not changed. */
    if (edit->place.state == LINE_MOVED && placed.function != MAP_NONE &&
        !map->functions[placed.function].has_kept_lines)
        placed.function = MAP_NONE;
    return placed;
}

void origin_search_init(struct origin_search *out, const struct cost_map *map,
                        struct source_change *change)
{
    *out = (struct origin_search){map, change, xcalloc(change->edit_count, sizeof(*out->edits))};
    for (size_t i = 0; i < change->edit_count; i++)
        out->edits[i] = place_edit(map, &change->edits[i]);
}

void origin_search_free(struct origin_search *search)
{
    for (size_t i = 0; i < search->change->edit_count; i++)
        free(search->edits[i].defined);
    free(search->edits);
}

bool origin_knows_calls(const struct map_function *function)
{
    return function->inlined[MAP_OLD] + function->inlined[MAP_NEW] == 0 &&
           function->calls[MAP_OLD] > 0 && function->calls[MAP_NEW] > 0;
}

bool origin_is_in_calls(const struct map_function *function)
{
    return origin_knows_calls(function) &&
           log(function->calls[MAP_NEW] / function->calls[MAP_OLD]) /
                   log(function->cost[MAP_NEW] / function->cost[MAP_OLD]) >
               0.5;
}

/* The part of the callee's cost that is due to this call. */
static double call_weight(const struct cost_map *map, const struct map_call *call, int side)
{
    const struct map_function *callee = &map->functions[call->callee];
    const double called = fmax(callee->cost[side] - callee->inlined[side], callee->calls[side]);
    return call->inlined[side] +
           (call->calls[side] > 0 ? called * call->calls[side] / callee->calls[side] : 0);
}

static bool is_in_chain(const struct link *chain, size_t length, uint32_t function)
{
    for (size_t i = 0; i < length; i++)
        if (chain[i].function == function)
            return true;
    return false;
}

/*
 * A call through a pointer has no known caller. A function whose own calls moved by exactly as many
 * stands in for it, and the one that is called most nearly as often is preferred.
 */
static uint32_t infer_caller(const struct cost_map *map, const struct map_call *call,
                             const struct link *chain, size_t length)
{
    const double moved = call->calls[MAP_NEW] - call->calls[MAP_OLD];
    uint32_t found = MAP_NONE;
    double least = INFINITY;
    for (uint32_t i = 0; moved != 0 && i < map->function_count; i++) {
        const struct map_function *function = &map->functions[i];
        const double gap = fabs(function->calls[MAP_NEW] - call->calls[MAP_NEW]);
        if (function->last && function->calls[MAP_NEW] - function->calls[MAP_OLD] == moved &&
            gap < least && !is_in_chain(chain, length, i)) {
            found = i;
            least = gap;
        }
    }
    return found;
}

/* If a function's calls are as they were, nothing tells which of its callers made it dearer. */
static bool is_guess(const struct cost_map *map, const struct map_call *call)
{
    if (call->calls[MAP_OLD] != call->calls[MAP_NEW] ||
        call->inlined[MAP_OLD] != call->inlined[MAP_NEW])
        return false;
    for (const struct map_call *other = map->calls; other < map->calls + map->call_count; other++)
        if (other->callee == call->callee && other->caller != call->caller &&
            other->caller != other->callee)
            return true;
    return false;
}

/* Where the callee is called as often as before, a changed call is suspected of all its change. */
static double suspicion(const struct origin_search *search, const struct map_call *call)
{
    const struct map_function *callee = &search->map->functions[call->callee];
    if (callee->calls[MAP_OLD] != callee->calls[MAP_NEW] ||
        callee->inlined[MAP_OLD] != callee->inlined[MAP_NEW])
        return 0;
    for (size_t i = 0; i < search->change->edit_count; i++) {
        const struct line_fate *place = &search->change->edits[i].place;
        if (search->edits[i].file == call->file && place->line == call->line &&
            place->state == LINE_CHANGED)
            return fabs(callee->cost[MAP_NEW] - callee->cost[MAP_OLD]);
    }
    return 0;
}

/* From the costly line upwards, each time along the call that moved most. */
static size_t climb(struct link chain[CHAIN_MAX], const struct origin_search *search, double sign)
{
    const struct cost_map *map = search->map;
    size_t length = 1;
    for (; length < CHAIN_MAX; length++) {
        const struct link *below = &chain[length - 1];
        double most = -INFINITY;
        for (size_t i = 0; i < map->call_count; i++) {
            const struct map_call *call = &map->calls[i];
            if (call->callee != below->function)
                continue;
            const uint32_t caller =
                call->line ? call->caller : infer_caller(map, call, chain, length);
            const double old = call_weight(map, call, MAP_OLD),
                         new = call_weight(map, call, MAP_NEW);
            /* Ties go to the busier. */
            const double score = sign * (new - old) + suspicion(search, call) + 1e-3 * (new + old);
            if (caller == MAP_NONE || !(score > most) || is_in_chain(chain, length, caller))
                continue;
            const struct map_function *function = &map->functions[caller];
            chain[length] = call->line
                                ? (struct link){caller, call->file, call->line,
                                                below->is_inferred || is_guess(map, call)}
                                : (struct link){caller, function->file, function->first, true};
            most = score;
        }
        if (most == -INFINITY)
            break;
    }
    return length;
}

static struct origin origin_at(const struct origin_search *search, size_t edit, bool is_indirect)
{
    return (struct origin){&search->change->edits[edit], search->edits[edit].function, is_indirect};
}

/* Static functions of one name are one function, and so are the lambdas of a function. */
static bool is_in_namesake(const struct origin_search *search, size_t edit, struct link link)
{
    const struct line_fate *place = &search->change->edits[edit].place;
    const struct line_range own = search->change->edits[edit].declaration;
    if (search->edits[edit].file != link.file || link.line < own.first || link.line > own.last)
        return true;
    if (!strstr(search->map->names.list.items[link.function], DEBUG_NAME_LAMBDA))
        return false;
    const uint32_t first = place->line < link.line ? place->line : link.line;
    for (uint32_t line = first + distance(place->line, link.line); line > first; line--) {
        const char *text = source_change_text(search->change, place->file, line);
        if (text && (strstr(text, "](") || strstr(text, "] (") || strstr(text, "] {") ||
                     strstr(text, "]{")))
            return true;
    }
    return false;
}

static struct origin find_own_edit(const struct origin_search *search, struct link link)
{
    struct origin origin = {0};
    uint64_t nearest = UINT64_MAX;
    for (size_t i = 0; i < search->change->edit_count; i++) {
        const struct line_fate *place = &search->change->edits[i].place;
        /* A line may hold two functions, as where a lambda begins. */
        const uint32_t function = search->edits[i].function;
        if ((function != link.function && (function == MAP_NONE || place->line != link.line)) ||
            is_in_namesake(search, i, link))
            continue;
        const uint64_t gap = distance(place->line, link.line);
        const uint64_t score = gap + (search->edits[i].has_run ? 0 : IDLE_PENALTY) +
                               (gap && place->state == LINE_MOVED ? MOVED_PENALTY : 0);
        if (score < nearest)
            origin = (struct origin){&search->change->edits[i], link.function, link.is_inferred};
        nearest = score < nearest ? score : nearest;
    }
    return origin;
}

/* Its heading may lie above its first line that ran, but not above the end of another function. */
static uint32_t find_start(const struct origin_search *search, const struct map_function *function)
{
    const char *file = search->map->files.list.items[function->file];
    uint32_t start = function->first;
    for (; start > 1 && function->first - start < OUTSKIRTS; start--) {
        const char *text = source_change_text(search->change, file, start - 1);
        if (text && strchr(text, '}') && !strstr(text, "};"))
            break;
    }
    return start;
}

/* A changed macro, constant, type or heading that the function names, nearest to the link. */
static struct origin find_definition(const struct origin_search *search, struct link link,
                                     bool takes_indented)
{
    const struct map_function *function = &search->map->functions[link.function];
    struct origin origin = {0};
    uint32_t nearest = UINT32_MAX;
    for (uint32_t line = find_start(search, function); function->last && line <= function->last;
         line++) {
        const char *text =
            source_change_text(search->change, search->map->files.list.items[function->file], line);
        for (size_t i = 0; i < search->change->edit_count && distance(line, link.line) < nearest;
             i++)
            if (search->edits[i].defined && (takes_indented || !search->edits[i].is_indented) &&
                text != search->change->edits[i].text && mentions(text, search->edits[i].defined)) {
                origin = origin_at(search, i, true);
                nearest = distance(line, link.line);
            }
    }
    return origin;
}

/* What a callee returns may decide how much its caller has to do, as with a hash or a pivot. */
static struct origin find_changed_callee(const struct origin_search *search, struct link link)
{
    struct origin origin = {0};
    uint32_t nearest = UINT32_MAX;
    for (size_t i = 0; i < search->map->call_count; i++) {
        const struct map_call *call = &search->map->calls[i];
        if (call->caller != link.function || distance(call->line, link.line) >= nearest)
            continue;
        /* The instances of a template call lambdas that have nothing to do with each other. */
        char *const *names = search->map->names.list.items;
        if (strstr(names[call->callee], DEBUG_NAME_LAMBDA) &&
            !text_after(names[call->callee], names[link.function]))
            continue;
        const struct map_function *callee = &search->map->functions[call->callee];
        const struct origin found =
            find_own_edit(search, (struct link){call->callee, callee->file, callee->first});
        if (found.edit) {
            origin = (struct origin){found.edit, found.function, true};
            nearest = distance(call->line, link.line);
        }
    }
    return origin;
}

/* If only one function that ran has changed, its data must have carried the cost. */
static struct origin find_only_change(const struct origin_search *search)
{
    struct origin origin = {0};
    for (size_t i = 0; i < search->change->edit_count; i++) {
        if (!search->edits[i].has_run || search->edits[i].function == MAP_NONE)
            continue;
        if (!origin.edit)
            origin = origin_at(search, i, true);
        else if (origin.function != search->edits[i].function)
            return (struct origin){0};
    }
    return origin;
}

static struct origin examine(const struct origin_search *search, struct link link)
{
    struct origin origin = find_own_edit(search, link);
    if (!origin.edit)
        origin = find_definition(search, link, false);
    return origin.edit || search->may_have_new_data ? origin : find_changed_callee(search, link);
}

/* An edit in a function that is merely called more often is looked at only when all else fails. */
struct origin origin_find(const struct origin_search *search, const struct map_line *line,
                          double sign)
{
    struct link chain[CHAIN_MAX] = {{line->function, line->file, line->number}};
    const size_t length = climb(chain, search, sign);
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < length; i++) {
            if (origin_is_in_calls(&search->map->functions[chain[i].function]) != (pass == 1))
                continue;
            const struct origin origin = examine(search, chain[i]);
            if (origin.edit)
                return origin;
        }
    if (search->may_have_new_data)
        return (struct origin){0};
    /* An indented line may declare a member, but it may as well be in a function that did not run.
     */
    struct origin origin = find_only_change(search);
    for (size_t i = 0; i < length && !origin.edit; i++)
        if (!origin_is_in_calls(&search->map->functions[chain[i].function]))
            origin = find_definition(search, chain[i], true);
    return origin;
}

/* The lines that enclose another are those above it with ever less indentation. */
static bool is_written_in(struct source_change *change, struct line_fate place, const char *name)
{
    size_t depth = SIZE_MAX;
    for (uint32_t line = place.line; line && depth; line--) {
        const char *text = source_change_text(change, place.file, line);
        const size_t indent = text ? strspn(text, " \t") : 0;
        if (!text || indent >= depth || !is_word_char(text[indent]) || !strchr(text, '('))
            continue;
        if (mentions(text, name) && (!indent || !strchr(text, ';')))
            return true;
        depth = indent;
    }
    return false;
}

/* Whether the function `name` calls the one around a line, which may then be inlined into it. */
static bool is_called_in(struct source_change *change, struct line_fate place, const char *name)
{
    char *callee = NULL;
    bool is_called = false;
    for (uint32_t line = place.line; line && !callee; line--) {
        const char *text = source_change_text(change, place.file, line);
        callee = text && is_word_char(*text) ? find_defined_name(text) : NULL;
    }
    for (place.line = 1; callee && !is_called; place.line++) {
        const char *text = source_change_text(change, place.file, place.line);
        if (!text)
            break;
        is_called = mentions(text, callee) && is_written_in(change, place, name);
    }
    free(callee);
    return is_called;
}

const struct edit *origin_find_by_name(struct source_change *change, const char *function)
{
    const struct edit *edits = change->edits;
    const size_t count = edits ? change->edit_count : 0;
    char *name = symbol_identifier(function);
    const struct edit *found = NULL;
    /* The second search reads a whole file for each edit. */
    const int passes = count <= CALLEE_SEARCH_EDITS_MAX ? 2 : 1;
    for (int pass = 0; *name && pass < passes; pass++)
        for (size_t i = 0; !found && i < count; i++) {
            const struct line_fate place = edits[i].place;
            if (place.state == LINE_CHANGED && edits[i].declaration.last &&
                (pass ? is_called_in(change, place, name) : is_written_in(change, place, name)))
                found = &edits[i];
        }
    free(name);
    return found;
}
