#include "views/bars/chart.h"

#include <stdlib.h>

#include "util/text.h"

void chart_add(struct chart *chart, const struct reading *reading)
{
    ARRAY_PUSH(chart->parts, chart->part_count, chart->part_capacity)->reading = reading;
}

static const char *value_of(const struct reading *reading, const char *variable)
{
    return variable ? strlist_lookup(&reading->variables, variable) : NULL;
}

/* Sorts the variables' names by whether the readings agree in them. */
static void split_variables(struct strlist *shared, struct strlist *varying,
                            const struct chart *chart)
{
    struct names names = {0};
    for (size_t i = 0; i < chart->part_count; i++) {
        const struct strlist *pairs = &chart->parts[i].reading->variables;
        for (size_t j = 0; j < pairs->count; j++)
            names_intern_bytes(&names, pairs->items[j], strcspn(pairs->items[j], "="));
    }
    for (size_t i = 0; i < names.list.count; i++) {
        const char *name = names.list.items[i];
        const char *first = value_of(chart->parts->reading, name);
        bool varies = false;
        for (size_t j = 1; j < chart->part_count && !varies; j++)
            varies = !text_equal(first, value_of(chart->parts[j].reading, name));
        strlist_add(varies ? varying : shared, name);
    }
    names_free(&names);
}

static void drop_variable(struct strlist *variables, const char *name)
{
    struct strlist kept = {0};
    for (size_t i = 0; i < variables->count; i++)
        if (!text_equal(variables->items[i], name))
            strlist_add(&kept, variables->items[i]);
    strlist_free(variables);
    *variables = kept;
}

static char *describe_one(const struct reading *reading, const char *variable)
{
    const char *value = value_of(reading, variable);
    if (!value)
        return variable ? xformat("no %s", variable) : xstrdup("");
    const bool speaks_for_itself =
        reading_variable_is_built_in(variable) && !text_equal(variable, "size");
    return speaks_for_itself ? xstrdup(value) : xformat("%s=%s", variable, value);
}

/* "sort · binary=quick · wall". A series that is named after its job is named once. */
static char *describe(const struct reading *reading, const struct strlist *variables,
                      const char *except)
{
    struct strlist words = {0};
    for (size_t i = 0; i < variables->count; i++) {
        const char *variable = variables->items[i];
        if (!value_of(reading, variable) || text_equal(variable, except))
            continue;
        char *word = describe_one(reading, variable);
        if (!text_equal(variable, "name") || !strlist_has(&words, word))
            strlist_add(&words, word);
        free(word);
    }
    char *text = strlist_join(&words, " · ");
    strlist_free(&words);
    return text;
}

/* Takes ownership of `text`. */
static size_t number_of(struct names *names, char *text)
{
    const size_t number = names_intern(names, text);
    free(text);
    return number;
}

/* NULL for no groups. Groups of one bar each would only be labels. */
static const char *choose_group(const struct chart *chart, const struct strlist *varying)
{
    if (varying->count < 2)
        return NULL;
    if (chart->options->group)
        return strlist_has(varying, chart->options->group) ? chart->options->group : NULL;
    return strlist_has(varying, "metric") ? "metric" : NULL;
}

static void number_parts(struct chart *chart, const struct strlist *varying, const char *group)
{
    const char *stack = chart->options->stack;
    const char *coloured = stack ? stack : strlist_has(varying, "revision") ? "revision" : NULL;
    struct names subjects = {0};
    struct names bars = {0};
    for (size_t i = 0; i < chart->part_count; i++) {
        struct chart_part *part = &chart->parts[i];
        const struct reading *reading = part->reading;
        part->group = number_of(&chart->groups, describe_one(reading, group));
        part->label = number_of(&chart->labels, describe(reading, varying, NULL));
        part->subject = number_of(&subjects, describe(reading, varying, "revision"));
        if (coloured)
            part->hue = number_of(&chart->hues, describe_one(reading, coloured));
        else if (group)
            part->hue = part->label;
        /* Two revisions may have one label, and must not be summed for that. */
        const void *source = text_equal(stack, "revision") ? NULL : reading->source;
        part->bar =
            stack ? number_of(&bars, xformat("%zu %zu %p", part->group, part->label, source)) : i;
    }
    names_free(&bars);
    names_free(&subjects);
}

static int compare_parts(const void *left_part, const void *right_part)
{
    const struct chart_part *left = left_part;
    const struct chart_part *right = right_part;
    const size_t keys[][2] = {{left->group, right->group},
                              {left->subject, right->subject},
                              {left->bar, right->bar},
                              {left->hue, right->hue}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return (left->reading > right->reading) - (left->reading < right->reading);
}

/* Negative parts pile up on their own side of zero. Returns the sum. */
static double stack_parts(struct chart_part *parts, size_t count)
{
    double positive = 0;
    double negative = 0;
    for (size_t i = 0; i < count; i++) {
        double *end = parts[i].reading->median < 0 ? &negative : &positive;
        parts[i].base = *end;
        *end += parts[i].reading->median;
    }
    return positive + negative;
}

static void make_bars(struct chart *chart, bool has_groups)
{
    struct chart_part *parts = chart->parts;
    qsort(parts, chart->part_count, sizeof(*parts), compare_parts);
    for (size_t from = 0, to = 0; from < chart->part_count; from = to) {
        while (to < chart->part_count && parts[to].bar == parts[from].bar)
            to++;
        const bool opens_group =
            has_groups && (!from || parts[from].group != parts[from - 1].group);
        if (chart->bar_count == CHART_BARS_MAX)
            chart->left_out_count++;
        else
            chart->bars[chart->bar_count++] = (struct chart_bar){
                &parts[from], to - from, stack_parts(&parts[from], to - from), opens_group};
    }
}

/* A file's one job is named after the file, and so says no more than the revision does. */
static bool compares_lone_files(const struct chart *chart, const struct strlist *varying)
{
    for (size_t i = 0; i < chart->part_count; i++) {
        const struct reading *reading = chart->parts[i].reading;
        if (reading->profile->header.commit || reading->source->profile_count > 1)
            return false;
    }
    return strlist_has(varying, "revision");
}

void chart_arrange(struct chart *chart)
{
    struct strlist shared = {0};
    struct strlist varying = {0};
    split_variables(&shared, &varying, chart);
    /* The picture's title has these. */
    drop_variable(&shared, "revision");
    drop_variable(&shared, "machine");
    drop_variable(&shared, "collector");
    chart->heading = describe(chart->parts->reading, &shared, NULL);

    if (compares_lone_files(chart, &varying) && !text_equal(chart->options->group, "job"))
        drop_variable(&varying, "job");
    drop_variable(&varying, chart->options->stack);
    const char *group = choose_group(chart, &varying);
    drop_variable(&varying, group);
    number_parts(chart, &varying, group);
    make_bars(chart, group != NULL);
    strlist_free(&varying);
    strlist_free(&shared);
}

void chart_free(struct chart *chart)
{
    free(chart->heading);
    free(chart->parts);
    names_free(&chart->groups);
    names_free(&chart->labels);
    names_free(&chart->hues);
}
