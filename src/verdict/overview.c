#include "verdict/overview.h"

#include <math.h>
#include <stdlib.h>

#include "util/number.h"
#include "util/text.h"

enum { SUITE_MIN = 3, UNFOLDED_MAX = 20 };

static struct suite *suite_of(struct suite_list *list, const struct change *change)
{
    for (size_t i = 0; i < list->count; i++) {
        struct suite *suite = &list->items[i];
        if (text_equal(suite->job, change->job) && text_equal(suite->metric, change->metric) &&
            text_equal(suite->collector, change->collector))
            return suite;
    }
    struct suite *suite = ARRAY_PUSH(list->items, list->count, list->capacity);
    *suite = (struct suite){change->job, change->collector, change->metric};
    return suite;
}

/* Where counts chose the cases to time, those are the worst, and their mean is not the suite's. */
static bool is_selection(const struct suite *suite, const struct suite_list *list)
{
    for (const struct suite *other = list->items; other < list->items + list->count; other++)
        if (other->is_exact && !suite->is_exact && other->count > suite->count &&
            text_equal(other->job, suite->job) && text_equal(other->collector, suite->collector))
            return true;
    return false;
}

void overview_list_suites(struct suite_list *out, const struct comparison *comparison)
{
    *out = (struct suite_list){0};
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        /* A function's cost holds its callees', which a mean would count twice. */
        if (!isfinite(log(change->ratio)) || change->traits.scope == SCOPE_FUNCTION)
            continue;
        struct suite *suite = suite_of(out, change);
        suite->ratio += log(change->ratio);
        suite->count++;
        suite->is_exact |= traits_are_exact(&change->traits);
    }
    for (size_t i = 0; i < out->count; i++)
        if (is_selection(&out->items[i], out))
            out->items[i].count = 0;
    size_t kept = 0;
    for (size_t i = 0; i < out->count; i++) {
        out->items[i].ratio = exp(out->items[i].ratio / (double)out->items[i].count);
        if (out->items[i].count >= SUITE_MIN)
            out->items[kept++] = out->items[i];
    }
    out->count = kept;
}

char *overview_suite_sentence(const struct suite *suite)
{
    return xformat("%s %s: %s as the geometric mean of %zu series", suite->job, suite->metric,
                   number_change(suite->ratio).text, suite->count);
}

bool overview_folds(const struct comparison *comparison, const struct change *change)
{
    return comparison->change_count > UNFOLDED_MAX &&
           (change->verdict == VERDICT_UNCHANGED || change->is_excused);
}

size_t overview_count_folded(const struct comparison *comparison)
{
    size_t count = 0;
    for (size_t i = 0; i < comparison->change_count; i++)
        count += overview_folds(comparison, &comparison->changes[i]);
    return count;
}

struct ranked {
    double rank;
    size_t place;
};

static int compare_ranked(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->rank != b->rank)
        return a->rank < b->rank ? 1 : -1;
    return (a->place > b->place) - (a->place < b->place);
}

size_t *overview_order(const struct comparison *comparison)
{
    const size_t count = comparison->change_count;
    struct ranked *ranked = xcalloc(count, sizeof(*ranked));
    size_t *places = xcalloc(count, sizeof(*places));
    for (size_t i = 0; i < count; i++) {
        const struct change *change = &comparison->changes[i];
        const bool fails = change->verdict == VERDICT_REGRESSION && !change->accepted;
        /* A short report keeps the order of the jobs, in which a culprit is named once. */
        const double extent = count > UNFOLDED_MAX ? change_severity(change) : 1;
        ranked[i] = (struct ranked){fails ? 1 + extent : 0, i};
    }
    qsort(ranked, count, sizeof(*ranked), compare_ranked);
    for (size_t i = 0; i < count; i++)
        places[i] = ranked[i].place;
    free(ranked);
    return places;
}
