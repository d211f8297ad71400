#include "causes/causes.h"

#include <math.h>
#include <stdlib.h>

#include "causes/origin.h"
#include "policy/policy.h"
#include "profile/sampling_error.h"
#include "stats/exact_growth.h"
#include "util/text.h"

enum { CAUSES_MAX = 10 };
static const double SHARE_MIN = 0.02;
static const double GUESSED_SHARE_MAX = 0.1; /* of a change that is stated as fact */
/* A side without samples that costs more of the other than this was missed, not short. */
static const double UNSAMPLED_SHARE_MAX = 0.25;

struct candidate {
    uint32_t function;
    double old, new;
    double gain; /* the difference, in the direction that is to be explained */
};

static int compare_sizes(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    if (fabs(a->gain) != fabs(b->gain))
        return fabs(a->gain) > fabs(b->gain) ? -1 : 1;
    return a->function < b->function ? -1 : 1;
}

static int compare_gains(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    return (a->gain > 0) != (b->gain > 0) ? (a->gain > 0 ? -1 : 1) : compare_sizes(left, right);
}

/* Adds a cause for each of the first few candidates, after it has put the ones that matter first.
 */
static void choose(struct cause_list *out, struct candidate *candidates, size_t count,
                   const struct names *names, const struct cause_request *request)
{
    const double whole = request->new_value - request->old_value;
    size_t kept = 0;
    for (struct candidate *at = candidates; at < candidates + count; at++)
        at->gain = sampling_explains(at->old, request->old->tree.sample_cost, at->new,
                                     request->new->tree.sample_cost)
                       ? 0
                       : (at->new - at->old) * (request->has_grown ? 1 : -1);
    qsort(candidates, count, sizeof(*candidates), compare_sizes);
    while (kept < count && kept < CAUSES_MAX && fabs(candidates[kept].gain / whole) >= SHARE_MIN)
        kept++;
    qsort(candidates, kept, sizeof(*candidates), compare_gains);
    for (size_t i = 0; i < kept; i++) {
        struct cause *cause = ARRAY_PUSH(out->items, out->count, out->capacity);
        cause->place.function = xstrdup(names->list.items[candidates[i].function]);
        cause->old_cost = candidates[i].old;
        cause->new_cost = candidates[i].new;
        cause->share = (cause->new_cost - cause->old_cost) / whole;
        cause->old_calls = cause->new_calls = NAN;
    }
}

static const struct map_line *find_line(const struct cost_map *map, uint32_t function, double sign)
{
    const struct map_line *best = NULL;
    double most = -INFINITY;
    for (size_t i = 0; i < map->line_count; i++) {
        const struct map_line *line = &map->lines[i];
        const double gain = line->number ? sign * (line->cost[MAP_NEW] - line->cost[MAP_OLD]) : 0;
        if (line->function == function && gain > most) {
            best = line;
            most = gain;
        }
    }
    return best;
}

static void set_classes(struct cause *cause, const struct cost_map *map,
                        const struct map_function *function)
{
    if (map->size_count < 2)
        return;
    const struct exact_growth old =
        exact_growth_find(map->sizes, function->by_size[MAP_OLD], map->size_count);
    const struct exact_growth new =
        exact_growth_find(map->sizes, function->by_size[MAP_NEW], map->size_count);
    /* That a function came or went is no change of class, unless it is one that grows fast. */
    if ((cause->old_cost == 0 || cause->new_cost == 0) && !exact_growth_is_superlinear(&old) &&
        !exact_growth_is_superlinear(&new))
        return;
    if (old.class_name && new.class_name &&
        policy_classes_differ(policy_class_order(old.class_name, old.exponent),
                              policy_class_order(new.class_name, new.exponent))) {
        cause->from_class = old.class_name;
        cause->to_class = new.class_name;
    }
}

static void describe(struct cause *cause, const struct origin_search *search, uint32_t number)
{
    const struct cost_map *map = search->map;
    const struct map_function *function = &map->functions[number];
    const double sign = cause->new_cost > cause->old_cost ? 1 : -1;
    const struct map_line *line = find_line(map, number, sign);
    if (!line)
        return;
    const char *file = map->files.list.items[line->file];
    cause->place.file = *file ? xstrdup(file) : NULL;
    cause->place.line = line->number;
    if (function->last)
        cause->text = xstrdup(source_change_text(search->change, file, line->number));
    set_classes(cause, map, function);
    cause->is_guessed = fabs(function->guessed[MAP_NEW] - function->guessed[MAP_OLD]) >
                        GUESSED_SHARE_MAX * fabs(cause->new_cost - cause->old_cost);
    if (origin_knows_calls(function)) {
        cause->old_calls = function->calls[MAP_OLD];
        cause->new_calls = function->calls[MAP_NEW];
        cause->is_in_calls = origin_is_in_calls(function);
    }
    const struct origin origin = origin_find(search, line, sign);
    if (origin.edit) {
        cause->origin = (struct code_place){
            origin.function == MAP_NONE ? NULL : xstrdup(map->names.list.items[origin.function]),
            xstrdup(origin.edit->place.file), origin.edit->place.line};
        cause->is_origin_indirect = origin.is_indirect || cause->is_guessed;
    }
    source_change_quote(&cause->quote, search->change, origin.edit ? cause->origin.file : file,
                        origin.edit ? cause->origin.line : line->number);
}

static void find_in_lines(struct cause_list *out, const struct cause_request *request)
{
    struct cost_map map;
    struct origin_search search;
    const struct profile *old = request->old, *new = request->new;
    struct line_table none = {0};
    const struct line_table *seen = new->tree.count ? &new->lines : &old->lines;
    line_table_add_size(&none, seen->sizes[seen->size_count - 1]);
    cost_map_build(&map, old->tree.count ? &old->lines : &none,
                   new->tree.count ? &new->lines : &none, request->change);
    line_table_free(&none);
    origin_search_init(&search, &map, request->change);
    search.may_have_new_data =
        new->header.setup &&*new->header.setup && request->change->paths.list.count > 1;
    struct candidate *candidates = xcalloc(map.function_count, sizeof(*candidates));
    for (uint32_t i = 0; i < map.function_count; i++)
        candidates[i] =
            (struct candidate){i, map.functions[i].cost[MAP_OLD], map.functions[i].cost[MAP_NEW]};
    choose(out, candidates, map.function_count, &map.names, request);
    for (size_t i = 0; i < out->count; i++) {
        describe(&out->items[i], &search, candidates[i].function);
        if (!out->items[i].origin.file && !out->suspects.count)
            strlist_add_list(&out->suspects, &request->change->paths.list);
    }
    free(candidates);
    origin_search_free(&search);
    cost_map_free(&map);
}

/* A tree may be the sum over sizes, so it is scaled to the value that it is to explain. */
static void add_tree(struct candidate *candidates, struct names *names,
                     const struct call_tree *tree, double value, bool is_new)
{
    const double whole = call_tree_whole_cost(tree);
    for (uint32_t i = 0; whole > 0 && i < tree->count; i++) {
        const size_t number = names_intern(names, call_tree_name(tree, i));
        candidates[number].function = (uint32_t)number;
        *(is_new ? &candidates[number].new : &candidates[number].old) +=
            tree->nodes[i].self * (value / whole);
    }
}

/* Climbs the function's dearest path, on the side where it costs more. */
static void trace_in_tree(struct cause *cause, const struct cause_request *request)
{
    const struct call_tree *tree =
        cause->new_cost > cause->old_cost ? &request->new->tree : &request->old->tree;
    uint32_t node = CALL_NONE;
    for (uint32_t i = 0; i < tree->count; i++)
        if (text_equal(call_tree_name(tree, i), cause->place.function) &&
            (node == CALL_NONE || tree->nodes[i].self > tree->nodes[node].self))
            node = i;
    for (; node != CALL_NONE; node = tree->nodes[node].parent) {
        const struct edit *edit = origin_find_by_name(request->change, call_tree_name(tree, node));
        if (!edit)
            continue;
        cause->origin = (struct code_place){NULL, xstrdup(edit->place.file), edit->place.line};
        cause->is_origin_indirect = true;
        source_change_quote(&cause->quote, request->change, edit->place.file, edit->place.line);
        return;
    }
}

static void find_in_trees(struct cause_list *out, const struct cause_request *request)
{
    const struct call_tree *old = &request->old->tree, *new = &request->new->tree;
    struct names names = {0};
    struct candidate *candidates =
        xcalloc(old->functions.list.count + new->functions.list.count, sizeof(*candidates));
    add_tree(candidates, &names, old, request->old_value, false);
    add_tree(candidates, &names, new, request->new_value, true);
    choose(out, candidates, names.list.count, &names, request);
    for (size_t i = 0; i < out->count; i++)
        trace_in_tree(&out->items[i], request);
    names_free(&names);
    free(candidates);
}

/* A side that is too short for one sample spends next to nothing at every line. */
static bool has_known_costs(const struct profile *side, double value, const struct profile *other,
                            double other_value)
{
    if (side->tree.count)
        return !side->tree.is_distorted;
    return other->tree.sample_cost > 0 && value < UNSAMPLED_SHARE_MAX * other_value;
}

void causes_find(struct cause_list *out, const struct cause_request *request)
{
    const struct profile *old = request->old, *new = request->new;
    *out = (struct cause_list){0};
    if (!has_known_costs(old, request->old_value, new, request->new_value) ||
        !has_known_costs(new, request->new_value, old, request->old_value) ||
        !(fabs(request->new_value - request->old_value) > 0))
        return;
    if ((old->lines.count || !old->tree.count) && (new->lines.count || !new->tree.count))
        find_in_lines(out, request);
    else
        find_in_trees(out, request);
}

void cause_list_free(struct cause_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct cause *cause = &list->items[i];
        free(cause->place.function);
        free(cause->place.file);
        free(cause->origin.function);
        free(cause->origin.file);
        free(cause->text);
        strlist_free(&cause->quote);
    }
    free(list->items);
    strlist_free(&list->suspects);
    *list = (struct cause_list){0};
}
