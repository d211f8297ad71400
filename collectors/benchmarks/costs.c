#include "collectors/benchmarks/costs.h"

#include <math.h>
#include <stdlib.h>

#include "counts/attribution.h"
#include "util/error.h"
#include "util/text.h"

static const struct metric instructions = {"instructions", "count", {NOISE_NONE}};
static const struct metric uncounted = {
    CASE_UNCOUNTED_METRIC, "ns", {NOISE_TIMING, SCOPE_NONE, .is_detail = true}};

/* The most time that an instruction accounts for, and the hooks at both ends of a span. */
static const double INSTRUCTION_NS = 1.5;
static const double SPAN_NS = 5000;
/* A short loop runs from cold caches. */
static const double LOOP_NS = 20000;

static int compare_counts(const void *left, const void *right)
{
    const struct loop_count *a = left, *b = right;
    if (a->module != b->module)
        return a->module < b->module ? -1 : 1;
    return (a->counter > b->counter) - (a->counter < b->counter);
}

/* In order, and each counter once. */
struct tally {
    struct loop_count *items;
    size_t count;
};

static struct tally tally_cases(const struct suite_case *cases, size_t count)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += cases[i].count;
    struct tally tally = {xcalloc(total, sizeof(*tally.items))};
    for (size_t i = 0, at = 0; i < count; i++)
        for (size_t j = 0; j < cases[i].count; j++)
            tally.items[at++] = cases[i].counts[j];
    qsort(tally.items, total, sizeof(*tally.items), compare_counts);
    for (size_t i = 0; i < total; i++) {
        if (tally.count && !compare_counts(&tally.items[tally.count - 1], &tally.items[i]))
            tally.items[tally.count - 1].count += tally.items[i].count;
        else
            tally.items[tally.count++] = tally.items[i];
    }
    return tally;
}

/* Copies the records that the tally has, with its counts. `to` may be `from`. Returns their cost.
 */
static double select_records(struct counted_module *to, const struct counted_module *from,
                             const struct tally *tally)
{
    const size_t count = from->count;
    double cost = 0;
    to->count = 0;
    for (size_t i = 0; i < count; i++) {
        struct counted_record record = from->records[i];
        const struct loop_count key = {from->id, record.counter};
        const struct loop_count *found =
            bsearch(&key, tally->items, tally->count, sizeof(*tally->items), compare_counts);
        if (!found)
            continue;
        record.count = found->count;
        cost += counted_record_cost(&record, record.count);
        if (from->places)
            to->places[to->count] = from->places[i];
        to->records[to->count++] = record;
    }
    return cost;
}

static void divide_costs(struct profile *part, double iterations)
{
    for (size_t i = 0; i < part->tree.count; i++) {
        part->tree.nodes[i].self /= iterations;
        part->tree.nodes[i].calls /= iterations;
    }
    for (size_t i = 0; i < part->lines.count; i++)
        part->lines.costs[i] = round(part->lines.costs[i] / iterations);
    for (size_t i = 0; i < part->lines.calls.count; i++) {
        struct call_site *site = &part->lines.calls.items[i];
        site->calls = ceil(site->calls / iterations);
        site->inlined = round(site->inlined / iterations);
    }
}

static void attribute(struct benchmark_case *item, struct counted_run *view, double iterations,
                      const char *folder)
{
    struct profile part = {0};
    struct strlist inline_assembly = {0}; /* both frameworks hide values from the optimiser so */
    attribution_add(&part, &inline_assembly, view, item->size, folder);
    call_tree_set_cost(&part.tree, instructions.name, instructions.unit);
    divide_costs(&part, iterations);
    call_tree_free(&item->tree);
    call_tree_copy(&item->tree, &part.tree);
    line_table_merge(&item->lines, &part.lines);
    strlist_free(&inline_assembly);
    profile_free(&part);
}

static void add_value(struct profile *profile, const struct benchmark_case *item,
                      const struct metric *metric, double value)
{
    struct series *series = profile_metric_series(profile, item->name, metric);
    if (!series->count || !series->sizes == !!isnan(item->size))
        series_add_at(series, isnan(item->size) ? NULL : &item->size, value);
}

static double missed_ns(const struct suite_case *counted, double cost)
{
    const double explained = cost * INSTRUCTION_NS + counted->spans * SPAN_NS + LOOP_NS;
    const double missed = counted->has_own_clock
                              ? fmax(counted->cpu_ns + counted->waited_ns, 1)
                              : counted->waited_ns + fmax(counted->cpu_ns - explained, 0);
    return ceil(missed / counted->iterations);
}

/* `view` borrows all of `run` but its records and places, for which it has as much room. */
static void record_case(struct collection *collection, struct benchmark_case *item,
                        const struct suite_case *counted, const struct counted_run *run,
                        struct counted_run *view)
{
    const struct tally tally = tally_cases(counted, 1);
    double cost = 0;
    for (size_t i = 0; i < run->count; i++)
        cost += select_records(&view->modules[i], &run->modules[i], &tally);
    free(tally.items);
    add_value(collection->profile, item, &instructions, cost / counted->iterations);
    add_value(collection->profile, item, &uncounted, missed_ns(counted, cost));
    if (!item->tree.count && run->count && run->modules->places)
        attribute(item, view, counted->iterations, collection->folder);
}

static void record_cases(struct collection *collection, const struct suite *suite,
                         const size_t *places, struct counted_run *run)
{
    struct benchmark_case *items = collection->profile->cases.items;
    const struct tally all = tally_cases(suite->cases, suite->count);
    for (size_t i = 0; i < run->count; i++)
        select_records(&run->modules[i], &run->modules[i], &all);
    free(all.items);
    for (size_t i = 0; i < suite->count; i++)
        if (suite->cases[i].iterations > 0 && !items[places[i]].tree.count)
            counted_run_place(run);
    struct counted_run view = *run;
    view.modules = xcalloc(run->count, sizeof(*view.modules));
    for (size_t i = 0; i < run->count; i++) {
        view.modules[i] = run->modules[i];
        view.modules[i].records = xcalloc(run->modules[i].count, sizeof(struct counted_record));
        view.modules[i].places = xcalloc(run->modules[i].count, sizeof(struct code_address));
    }
    for (size_t i = 0; i < suite->count; i++)
        if (suite->cases[i].iterations > 0)
            record_case(collection, &items[places[i]], &suite->cases[i], run, &view);
    for (size_t i = 0; i < run->count; i++) {
        free(view.modules[i].records);
        free(view.modules[i].places);
    }
    free(view.modules);
}

int costs_record(struct collection *collection, const struct suite *suite, const size_t *places,
                 const char *folder)
{
    struct counted_run run;
    const int result = counted_run_read(&run, folder);
    if (result == 0 && (run.unreadable.count || run.ledger->has_failed))
        profile_warn(collection->profile, "the cases are only timed, as %s",
                     run.unreadable.count ? "the program was stripped or deleted"
                                          : "TMPDIR has no room for their counters");
    else if (result == 0)
        record_cases(collection, suite, places, &run);
    counted_run_free(&run);
    return result;
}

static void add_under_name(struct profile *profile, const struct benchmark_case *item)
{
    struct call_tree *tree = &profile->tree;
    const uint32_t root = call_tree_child_named(tree, CALL_NONE, item->name);
    uint32_t *nodes = xcalloc(item->tree.count, sizeof(*nodes));
    tree->nodes[root].calls = 1;
    for (uint32_t i = 0; i < item->tree.count; i++) {
        const struct call_node *node = &item->tree.nodes[i];
        const char *name = call_tree_name(&item->tree, i);
        const bool is_root = node->parent == CALL_NONE;
        nodes[i] = is_root && text_equal(name, item->name)
                       ? root
                       : call_tree_child_named(tree, is_root ? root : nodes[node->parent], name);
        tree->nodes[nodes[i]].self += node->self;
        tree->nodes[nodes[i]].calls += node->calls;
    }
    free(nodes);
    struct line_table unsized = item->lines;
    unsized.sizes = &(double){NAN};
    line_table_merge(&profile->lines, &unsized);
}

void costs_sum_up(struct profile *profile)
{
    const struct case_list *cases = &profile->cases;
    struct names names = {0};
    size_t *largest = xcalloc(cases->count, sizeof(*largest));
    for (size_t i = 0; i < cases->count; i++) {
        const size_t known = names.list.count;
        if (!cases->items[i].lines.count)
            continue;
        const size_t number = names_intern(&names, cases->items[i].name);
        if (number == known || cases->items[i].size > cases->items[largest[number]].size)
            largest[number] = i;
    }
    for (size_t i = 0; i < names.list.count; i++)
        add_under_name(profile, &cases->items[largest[i]]);
    if (names.list.count)
        call_tree_set_cost(&profile->tree, instructions.name, instructions.unit);
    free(largest);
    names_free(&names);
}
