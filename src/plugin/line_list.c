#include "plugin/line_list.h"

#include <math.h>
#include <stdlib.h>

#include "util/file.h"
#include "util/text.h"

static bool is_whole_count(const struct series *series, const struct profile *profile)
{
    return series->count && series->traits.scope == SCOPE_RUN &&
           text_equal(series->metric, profile->tree.metric);
}

bool lines_are_unfinished(const struct profile *profile)
{
    const struct line_table *table = &profile->lines;
    if (!table->count || profile->outcome.kind == OUTCOME_OK)
        return false;
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        for (size_t j = 0; is_whole_count(series, profile) && j < series->count; j++)
            if (!series->sizes || series->sizes[j] >= table->sizes[table->size_count - 1])
                return false;
    }
    return true;
}

bool lines_are_exact(const struct profile *profile)
{
    for (size_t i = 0; i < profile->series_count; i++)
        if (is_whole_count(&profile->series[i], profile))
            return traits_are_exact(&profile->series[i].traits);
    return false;
}

/* How many of the sizes, from the smallest, a class may rest on. */
static size_t count_sound_sizes(const struct profile *profile)
{
    const struct line_table *table = &profile->lines;
    if (!table->count || isnan(table->sizes[0]) || !lines_are_exact(profile))
        return 0;
    return table->size_count - lines_are_unfinished(profile);
}

struct exact_growth *lines_function_growths(const struct profile *profile)
{
    const struct line_table *table = &profile->lines;
    const struct strlist *names = &profile->tree.functions.list;
    const size_t size_count = count_sound_sizes(profile);
    struct exact_growth *growths = xcalloc(names->count, sizeof(*growths));
    double *costs = line_table_function_costs(table);
    for (size_t i = 0, at = 0; size_count && i < names->count; i++)
        if (names_find(&at, &table->functions, names->items[i]))
            growths[i] =
                exact_growth_find(table->sizes, costs + at * table->size_count, size_count);
    free(costs);
    return growths;
}

static bool wants_file(const struct view_settings *settings, const char *path)
{
    for (size_t i = 0; i < settings->files.count; i++) {
        const char *given = settings->files.items[i];
        const char *glob = text_after(given, "./") ? text_after(given, "./") : given;
        if (text_matches(glob, path) || text_matches(given, path_base(path)))
            return true;
    }
    return !settings->files.count;
}

static bool *choose_functions(const struct profile *profile, const struct view_settings *settings)
{
    const struct call_tree *tree = &profile->tree;
    const struct names *functions = &profile->lines.functions;
    bool *is_in_tree = xcalloc(tree->functions.list.count, sizeof(*is_in_tree));
    bool *is_wanted = xcalloc(functions->list.count, sizeof(*is_wanted));
    for (size_t i = 0; i < tree->count; i++)
        is_in_tree[tree->nodes[i].function] = true;
    for (size_t i = 0, at = 0; i < functions->list.count; i++) {
        const char *name = functions->list.items[i];
        is_wanted[i] =
            view_wants_function(settings, profile, name) &&
            (!settings->root || (names_find(&at, &tree->functions, name) && is_in_tree[at]));
    }
    free(is_in_tree);
    return is_wanted;
}

static int compare_costs(const void *left, const void *right)
{
    const struct listed_line *a = left;
    const struct listed_line *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    if (a->file != b->file)
        return strcmp(a->file, b->file);
    if (a->number != b->number)
        return a->number < b->number ? -1 : 1;
    return strcmp(a->function, b->function);
}

void line_list_make(struct line_list *out, const struct profile *profile,
                    const struct view_settings *settings)
{
    const struct line_table *table = &profile->lines;
    const size_t size_count = count_sound_sizes(profile);
    bool *wants_function = choose_functions(profile, settings);
    *out = (struct line_list){xcalloc(table->count, sizeof(*out->items)),
                              .size = table->count ? table->sizes[table->size_count - 1] : NAN};
    for (size_t i = 0; i < table->count; i++) {
        const struct costed_line *line = &table->lines[i];
        const double *costs = line_table_costs(table, i);
        struct listed_line item = {table->files.list.items[line->file],
                                   table->functions.list.items[line->function], line->number,
                                   costs[table->size_count - 1]};
        out->whole += item.cost;
        if (!wants_function[line->function] || !wants_file(settings, item.file))
            continue;
        if (size_count)
            item.growth = exact_growth_find(table->sizes, costs, size_count);
        /* A run that was cut short may not have come to the line that grows fastest. */
        if (item.cost > 0 || exact_growth_is_superlinear(&item.growth))
            out->items[out->count++] = item;
    }
    qsort(out->items, out->count, sizeof(*out->items), compare_costs);
    free(wants_function);
}
