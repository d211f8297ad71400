/*
 * Lines move and functions are renamed, so no name tells whether a superlinear line is new. Each
 * side's superlinear cost is listed instead, and the new side answers for what the old lacks.
 */
#include "check/superlinear.h"

#include <math.h>
#include <stdlib.h>

#include "stats/exact_growth.h"
#include "util/text.h"

enum { NAMED_MAX = 3 };

/* Two lines whose costs agree this well are one line that moved. */
static const double TWIN_GAP_MAX = 0.01;
/* A function whose costs agree this well at every size has not changed. */
static const double UNCHANGED_GAP_MAX = 0.0005;
/* A rewrite may make an old superlinear cost this many times dearer without its being new. */
static const double REWRITE_FACTOR_MAX = 2;
/* On the old side, a rough cost that ends this steeply gets the benefit of the doubt. */
static const double STEEP_SLOPE = 1.4;

/* A superlinear line, or one that stands for a function which is superlinear only as a whole. */
struct steep_line {
    const struct costed_line *line;
    const char *function, *class_name;
    double exponent, order;
    double cost;      /* at the largest size */
    double projected; /* of the superlinear term alone */
    bool is_matched;
};

struct survey {
    const struct line_table *table;
    bool is_old, is_noisy;
    size_t *places; /* of the sizes that both sides have */
    double *sizes, *costs;
    size_t size_count;
    double *function_costs;
    struct steep_line *lines;
    size_t count, capacity;
};

static void share_sizes(struct survey *survey, const struct line_table *other)
{
    const struct line_table *table = survey->table;
    survey->places = xcalloc(table->size_count, sizeof(*survey->places));
    survey->sizes = xcalloc(table->size_count, sizeof(double));
    survey->costs = xcalloc(table->size_count, sizeof(double));
    for (size_t i = 0; i < table->size_count; i++)
        for (size_t j = 0; j < other->size_count; j++)
            if (table->sizes[i] == other->sizes[j] && survey->size_count < table->size_count) {
                survey->places[survey->size_count] = i;
                survey->sizes[survey->size_count++] = table->sizes[i];
            }
    survey->function_costs = line_table_function_costs(table);
}

static const double *costs_of_function(const struct survey *survey, size_t function)
{
    return survey->function_costs + function * survey->table->size_count;
}

static double last_cost(const struct survey *survey, const double *costs)
{
    return costs[survey->places[survey->size_count - 1]];
}

static double projected_size(const struct survey *survey)
{
    return POLICY_PROJECTION * survey->sizes[survey->size_count - 1];
}

static struct exact_growth find_growth(const struct survey *survey, const double *costs)
{
    for (size_t i = 0; i < survey->size_count; i++)
        survey->costs[i] = costs[survey->places[i]];
    return exact_growth_find(survey->sizes, survey->costs, survey->size_count);
}

/* Over the upper half of the sizes. A cost that starts from nothing counts as quadratic. */
static double upper_slope(const struct survey *survey, const double *costs)
{
    const size_t middle = (survey->size_count - 1) / 2;
    const double slope = log(last_cost(survey, costs) / costs[survey->places[middle]]) /
                         log(survey->sizes[survey->size_count - 1] / survey->sizes[middle]);
    return slope == INFINITY ? 2 : slope;
}

static bool add_if_steep(struct survey *survey, const struct costed_line *line, const double *costs)
{
    const struct exact_growth growth = find_growth(survey, costs);
    const bool is_close = growth.error <= EXACT_GROWTH_ERROR_CLOSE;
    struct steep_line steep = {line, survey->table->functions.list.items[line->function],
                               growth.class_name, growth.exponent,
                               .cost = last_cost(survey, costs)};
    if (exact_growth_is_superlinear(&growth) && (is_close || survey->is_old || !survey->is_noisy)) {
        steep.projected = exact_growth_predict_fastest(&growth, projected_size(survey));
    } else if (survey->is_old && !is_close && upper_slope(survey, costs) >= STEEP_SLOPE) {
        steep.class_name = "power";
        steep.exponent = fmax(upper_slope(survey, costs), 2);
        steep.projected = steep.cost * pow(POLICY_PROJECTION, steep.exponent);
    } else {
        return false;
    }
    steep.order = policy_class_order(steep.class_name, steep.exponent);
    *ARRAY_PUSH(survey->lines, survey->count, survey->capacity) = steep;
    return true;
}

static void list_steep_lines(struct survey *survey)
{
    const struct line_table *table = survey->table;
    struct {
        const struct costed_line *line; /* that gains most over linear growth */
        double gain;
        bool has_steep_line;
    } *functions = xcalloc(table->functions.list.count, sizeof(*functions));
    const size_t middle = (survey->size_count - 1) / 2;
    const double span = survey->sizes[survey->size_count - 1] / survey->sizes[middle];
    for (size_t i = 0; i < table->count; i++) {
        const struct costed_line *line = &table->lines[i];
        const double *costs = line_table_costs(table, i);
        const double gain = last_cost(survey, costs) - span * costs[survey->places[middle]];
        functions[line->function].has_steep_line |= add_if_steep(survey, line, costs);
        if (!functions[line->function].line || gain > functions[line->function].gain) {
            functions[line->function].line = line;
            functions[line->function].gain = gain;
        }
    }
    for (size_t i = 0; i < table->functions.list.count; i++)
        if (functions[i].line && !functions[i].has_steep_line)
            add_if_steep(survey, functions[i].line, costs_of_function(survey, i));
    free(functions);
}

static double project_whole_run(const struct survey *survey)
{
    double sum = 0;
    for (size_t i = 0; i < survey->table->functions.list.count; i++) {
        const double *costs = costs_of_function(survey, i);
        const struct exact_growth growth = find_growth(survey, costs);
        sum += growth.class_name ? exact_growth_predict(&growth, projected_size(survey))
                                 : POLICY_PROJECTION * last_cost(survey, costs);
    }
    return sum;
}

static bool are_near(double left, double right, double gap)
{
    return fabs(left - right) <= gap * fmax(left, right);
}

static bool is_unchanged(const struct survey *old, const struct survey *new,
                         const struct steep_line *line)
{
    size_t function = 0;
    bool is_same = names_find(&function, &old->table->functions, line->function);
    for (size_t i = 0; i < new->size_count &&is_same; i++)
        is_same = are_near(costs_of_function(old, function)[old->places[i]],
                           costs_of_function(new, line->line->function)[new->places[i]],
                           UNCHANGED_GAP_MAX);
    return is_same;
}

static bool can_explain(const struct steep_line *old, const struct steep_line *new)
{
    return !old->is_matched &&
           (old->order >= new->order || !policy_classes_differ(old->order, new->order));
}

static void match_twins(struct survey *old, struct survey *new, bool needs_same_name)
{
    for (struct steep_line *line = new->lines; line < new->lines + new->count; line++)
        for (size_t i = 0; i < old->count && !line->is_matched; i++) {
            struct steep_line *other = &old->lines[i];
            if (are_near(other->cost, line->cost, TWIN_GAP_MAX) && can_explain(other, line) &&
                are_near(other->projected, line->projected, 10 * TWIN_GAP_MAX) &&
                (!needs_same_name || text_equal(other->function, line->function)))
                line->is_matched = other->is_matched = true;
        }
}

/* Spends the old side's superlinear cost that is left on the new lines that it can explain. */
static void match_rewrites(struct survey *old, struct survey *new, bool needs_same_name)
{
    for (struct steep_line *line = new->lines; line < new->lines + new->count; line++) {
        double owed = line->projected / REWRITE_FACTOR_MAX;
        for (size_t i = 0; i < old->count && !line->is_matched; i++) {
            struct steep_line *other = &old->lines[i];
            if (!can_explain(other, line) ||
                (needs_same_name && !text_equal(other->function, line->function)))
                continue;
            const double paid = isinf(other->projected) ? 0 : fmin(owed, other->projected);
            line->is_matched = other->projected >= owed;
            other->projected -= paid;
            owed -= paid;
        }
    }
}

static int compare_dearest_first(const void *left_line, const void *right_line)
{
    const struct steep_line *left = left_line, *right = right_line;
    if (left->projected != right->projected)
        return left->projected > right->projected ? -1 : 1;
    return (left->line > right->line) - (left->line < right->line);
}

/* The lines of one loop share its cost, so a function's are judged together, under the dearest. */
static void name_new_lines(struct change *change, struct survey *new, double whole_run)
{
    for (size_t i = 0; i < new->count && change->superlinear_count < NAMED_MAX; i++) {
        const struct steep_line *line = &new->lines[i];
        if (line->is_matched)
            continue;
        double cost = 0, projected = 0;
        for (size_t j = i; j < new->count; j++) {
            struct steep_line *other = &new->lines[j];
            if (other->is_matched || other->line->function != line->line->function)
                continue;
            cost += other->cost;
            projected += other->projected;
            other->is_matched = true;
        }
        if (!(projected / whole_run > change->threshold))
            continue;
        change->superlinear = xrealloc(change->superlinear, change->superlinear_count + 1,
                                       sizeof(*change->superlinear));
        change->superlinear[change->superlinear_count++] = (struct superlinear_line){
            .function = xstrdup(line->function),
            .file = xstrdup(new->table->files.list.items[line->line->file]),
            .number = line->line->number,
            .class_name = line->class_name,
            .exponent = line->exponent,
            .cost = cost,
            .projected_size = projected_size(new),
            .projected_share = projected / whole_run,
        };
        change->verdict = VERDICT_REGRESSION;
        change->is_of_growth = true;
    }
}

static void judge_surveys(struct change *change, struct survey *old, struct survey *new)
{
    list_steep_lines(new);
    if (!new->count)
        return;
    list_steep_lines(old);
    qsort(new->lines, new->count, sizeof(*new->lines), compare_dearest_first);
    if (old->count) {
        match_twins(old, new, true);
        match_twins(old, new, false);
    }
    for (size_t i = 0; i < new->count; i++)
        new->lines[i].is_matched |= is_unchanged(old, new, &new->lines[i]);
    match_rewrites(old, new, true);
    match_rewrites(old, new, false);
    name_new_lines(change, new, project_whole_run(old));
}

static void survey_free(struct survey *survey)
{
    free(survey->places);
    free(survey->sizes);
    free(survey->costs);
    free(survey->function_costs);
    free(survey->lines);
}

void superlinear_judge(struct change *change, const struct profile *old, const struct profile *new)
{
    if (!old->lines.count || !new->lines.count || change->traits.scope != SCOPE_RUN ||
        !text_equal(change->metric, new->tree.metric))
        return;
    struct profile old_part, new_part;
    old = profile_focus(&old_part, old, change->name, NAN);
    new = profile_focus(&new_part, new, change->name, NAN);
    struct survey before = {.table = &old->lines, .is_old = true};
    struct survey after = {.table = &new->lines, .is_noisy = change->evidence != EVIDENCE_EXACT};
    share_sizes(&before, &new->lines);
    share_sizes(&after, &old->lines);
    if (after.size_count && after.size_count == before.size_count)
        judge_surveys(change, &before, &after);
    survey_free(&before);
    survey_free(&after);
    profile_free(&new_part);
    profile_free(&old_part);
}
