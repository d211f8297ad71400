/*
 * Other tools' real files, found by content, against the values in their manifest. Each folder has
 * a function that works out a fact, and a fact that it does not know fails.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/format.h"
#include "formats/json_file.h"
#include "formats/units.h"
#include "stats/fit.h"
#include "unit.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

#define SAMPLES TESTS_DIR "/../../shared/data/formats"

enum { MANIFEST_BYTES_MAX = 1 << 20, EXPECT_COLUMN = 3, CASES_MAX = 256 };

/* The manifest has ten digits. */
#define TOLERANCE 1e-9

struct fact {
    const struct profile *profile;
    const char *key, *expected;
    const char *path;
};

struct folder {
    const char *name;
    bool (*holds)(const struct fact *fact);
    /* Facts about the file's text that no profile keeps. Ends in NULL. */
    const char *const *unkept;
};

static bool is_expected(const struct fact *fact, double actual)
{
    const double expected = strtod(fact->expected, NULL);
    if (fabs(actual - expected) <= TOLERANCE * fabs(expected))
        return true;
    print_error("got %s\n", number_exact(actual).text);
    return false;
}

/* The manifest counts a benchmark at each size as a series. */
struct timed_cases {
    double medians[CASES_MAX];
    size_t count, values;
};

static struct timed_cases find_cases(const struct profile *profile, bool runs, bool summaries)
{
    struct timed_cases cases = {0};
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *series = &profile->series[i];
        if (!text_equal(series->metric, "wall") || !(series->is_summary ? summaries : runs))
            continue;
        assert_string_equal(series->unit, "ns");
        struct size_median points[SIZE_MEDIANS_MAX];
        for (size_t left = series_size_medians(points, series); left--;) {
            assert_true(cases.count < CASES_MAX);
            cases.medians[cases.count++] = points[left].median;
        }
        cases.values += series->count;
    }
    return cases;
}

static bool are_expected(const struct fact *fact, const struct timed_cases *cases)
{
    struct strlist parts = {0};
    strlist_split(&parts, fact->expected, strlen(fact->expected), ',');
    bool holds = parts.count == cases->count;
    for (size_t i = 0; holds && i < parts.count; i++)
        holds = is_expected(&(struct fact){.expected = parts.items[i]}, cases->medians[i]);
    strlist_free(&parts);
    return holds;
}

static bool benchmark_fact_holds(const struct fact *fact)
{
    const struct timed_cases runs = find_cases(fact->profile, true, false);
    const struct timed_cases summaries = find_cases(fact->profile, false, true);
    if (text_equal(fact->key, "series"))
        return is_expected(fact, (double)runs.count);
    if (text_equal(fact->key, "samples") || text_equal(fact->key, "ns_per_op_samples"))
        return is_expected(fact, (double)runs.values);
    if (text_equal(fact->key, "first_median_ns"))
        return is_expected(fact, runs.medians[0]);
    if (text_equal(fact->key, "last_median_ns"))
        return runs.count && is_expected(fact, runs.medians[runs.count - 1]);
    if (text_equal(fact->key, "first_stored_median_ns"))
        return is_expected(fact, summaries.medians[0]);
    if (text_equal(fact->key, "stored_medians_ns"))
        return are_expected(fact, &summaries);
    size_t values = 0;
    for (size_t i = 0; i < fact->profile->series_count; i++)
        values += fact->profile->series[i].count;
    return text_equal(fact->key, "result_lines") && is_expected(fact, (double)values);
}

/* Here the manifest counts the tests that have only a summary too. */
static bool pytest_fact_holds(const struct fact *fact)
{
    return text_equal(fact->key, "series")
               ? is_expected(fact, (double)find_cases(fact->profile, true, true).count)
               : benchmark_fact_holds(fact);
}

/* The function that a key such as "self[main]" or "main_ns" names, if it has this shape. */
static bool find_function(struct function_figures *out, const struct fact *fact, const char *before,
                          const char *after)
{
    const struct call_tree *tree = &fact->profile->tree;
    struct function_figures *all = call_tree_functions(tree);
    bool is_found = false;
    for (size_t i = 0; i < tree->functions.list.count && !is_found; i++) {
        char *key = xformat("%s%s%s", before, tree->functions.list.items[i], after);
        is_found = text_equal(fact->key, key);
        *out = all[i];
        free(key);
    }
    free(all);
    return is_found;
}

struct tree_sums {
    double calls, cost, depth, paths_with_cost;
};

static struct tree_sums sum_tree(const struct call_tree *tree)
{
    struct tree_sums sums = {0};
    uint32_t *path = xcalloc(tree->count, sizeof *path);
    for (uint32_t i = 0; i < tree->count; i++) {
        sums.calls += tree->nodes[i].calls;
        sums.cost += tree->nodes[i].self;
        sums.depth = fmax(sums.depth, (double)call_tree_path(path, tree, i));
        sums.paths_with_cost += tree->nodes[i].self > 0;
    }
    free(path);
    return sums;
}

static bool is_warned(const struct profile *profile, const char *part)
{
    char *warnings = strlist_join(&profile->warnings, "\n");
    const bool is_found = strstr(warnings, part) != NULL;
    free(warnings);
    return is_found;
}

static bool log_fact_holds(const struct fact *fact)
{
    const struct call_tree *tree = &fact->profile->tree;
    struct function_figures function;
    if (text_equal(fact->key, "calls"))
        return is_expected(fact, sum_tree(tree).calls);
    if (text_equal(fact->key, "functions"))
        return is_expected(fact, (double)tree->functions.list.count);
    if (text_equal(fact->key, "max_depth"))
        return is_expected(fact, sum_tree(tree).depth);
    if (text_equal(fact->key, "first_to_last_line_ns"))
        return is_expected(fact, sum_tree(tree).cost);
    if (text_equal(fact->key, "unclosed"))
        return is_warned(fact->profile, "has no END") && is_warned(fact->profile, fact->expected);
    if (find_function(&function, fact, "", "_calls"))
        return is_expected(fact, function.calls);
    return find_function(&function, fact, "", "_ns") && is_expected(fact, function.total);
}

static bool folded_fact_holds(const struct fact *fact)
{
    const struct tree_sums sums = sum_tree(&fact->profile->tree);
    /* The manifest counts comments as skipped, and we do not. */
    if (text_equal(fact->key, "skipped"))
        return is_warned(fact->profile, "skipped") != text_equal(fact->expected, "0");
    if (text_equal(fact->key, "stacks"))
        return is_expected(fact, sums.paths_with_cost);
    return text_equal(fact->key, "total") && is_expected(fact, sums.cost) &&
           is_expected(fact, fact->profile->series->values[0]);
}

static bool callgrind_fact_holds(const struct fact *fact)
{
    const struct profile *profile = fact->profile;
    /* The one timed sample counts in tens of ns, and the manifest does so too. */
    const double factor = text_equal(profile->series->unit, "ns") ? 10 : 1;
    struct function_figures function;
    if (text_equal(fact->key, "events"))
        return is_expected(fact, (double)profile->series_count);
    if (find_function(&function, fact, "self[", "]"))
        return is_expected(fact, function.self / factor);
    if (find_function(&function, fact, "calls[", "]"))
        return is_expected(fact, function.calls);
    return text_is_one_of(fact->key,
                          (const char *const[]){"Ir", "Instructions", "Time_(10ns)", NULL}) &&
           is_expected(fact, sum_tree(&profile->tree).cost / factor) &&
           is_expected(fact, profile->series->values[0] / factor);
}

/* How many of our units make one of the file's, which are the manifest's. */
static double perun_factor(const char *path)
{
    struct input input;
    struct json_file file;
    struct unit_conversion unit;
    assert_ok(input_open(&input, path));
    assert_ok(json_file_read(&file, &input));
    const cJSON *units = json_member(json_member(file.root, "header"), "units");
    assert_true(unit_find(&unit, cJSON_GetStringValue(json_first(units))));
    json_file_free(&file);
    input_close(&input);
    return unit.factor;
}

/* A new fit, against "b0,b1;r2=R" in nine digits. */
static bool model_fact_holds(const struct fact *fact, const struct model_kind *kind, double factor)
{
    const struct series *series = fact->profile->series;
    struct points points;
    struct fit fit;
    points_init(&points, series->sizes, series->values, series->count);
    assert_true(fit_model(&fit, kind, &points));
    points_free(&points);
    const char *at = fact->expected;
    for (size_t i = 0; i < kind->coefficient_count; i++, at += strcspn(at, ",;") + 1)
        assert_close(fit.coefficients[i] / (kind->form == MODEL_FORM_SUM || !i ? factor : 1),
                     strtod(at, NULL), 1e-8);
    return fabs(fit.r2 - strtod(at + strlen("r2="), NULL)) < 1e-8;
}

static bool perun_fact_holds(const struct fact *fact)
{
    const struct profile *profile = fact->profile;
    const double factor = perun_factor(fact->path);
    size_t samples = 0;
    size_t models = 0;
    double total = 0;
    for (size_t i = 0; i < profile->series_count; i++) {
        samples += profile->series[i].count;
        models += profile->series[i].growth.model_count;
        total += series_figures(&profile->series[i]).total;
    }
    if (text_equal(fact->key, "samples") || text_equal(fact->key, "snapshot_samples"))
        return is_expected(fact, (double)samples);
    if (text_equal(fact->key, "uids"))
        return is_expected(fact, (double)profile->series_count);
    if (text_equal(fact->key, "amount_sum"))
        return is_expected(fact, total / factor);
    if (text_equal(fact->key, "models"))
        return is_expected(fact, (double)models);
    const struct model_kind *kind = model_find(fact->key);
    return kind && model_fact_holds(fact, kind, factor);
}

static const struct folder folders[] = {
    {"perun", perun_fact_holds, (const char *const[]){"snapshots", "global_samples", "unit", NULL}},
    {"folded", folded_fact_holds, (const char *const[]){"lines", NULL}},
    {"callgrind", callgrind_fact_holds, (const char *const[]){NULL}},
    {"profile-log", log_fact_holds, (const char *const[]){NULL}},
    {"gbench", benchmark_fact_holds, (const char *const[]){"rows", "aggregate_rows", NULL}},
    {"hyperfine", benchmark_fact_holds, (const char *const[]){NULL}},
    {"pytest-benchmark", pytest_fact_holds, (const char *const[]){"first_rounds", NULL}},
    {"go-bench", benchmark_fact_holds, (const char *const[]){NULL}},
};

/* "error: ... on line 15" or "... on lines 70, 74": the first must be named, one way or another. */
static bool reports_error(const struct profile_list *profiles, int result, const char *expect)
{
    const char *line = strstr(expect, " line");
    assert_non_null(line);
    char *place = xformat(":%ld:", strtol(line + strcspn(line, "0123456789"), NULL, 10));
    char *said =
        result < 0 ? xstrdup(error_message()) : strlist_join(&profiles->items->warnings, "\n");
    const bool is_named = strstr(said, place) != NULL;
    free(place);
    free(said);
    return is_named;
}

static size_t count_wrong_facts(const struct folder *folder, const char *file,
                                const struct profile *profile, const char *expect)
{
    struct strlist facts = {0};
    size_t wrong = 0;
    strlist_split(&facts, expect, strlen(expect), ' ');
    for (size_t i = 0; i < facts.count; i++) {
        char *equals = strchr(facts.items[i], '=');
        assert_non_null(equals);
        *equals = '\0';
        const struct fact fact = {profile, facts.items[i], equals + 1, file};
        if (!text_is_one_of(fact.key, folder->unkept) && !folder->holds(&fact)) {
            print_error("%s: expected %s=%s\n", file, fact.key, fact.expected);
            wrong++;
        }
    }
    strlist_free(&facts);
    return wrong;
}

static bool file_is_right(const struct folder *folder, const char *file, const char *expect)
{
    struct profile_list profiles = {0};
    char *path = xformat(SAMPLES "/%s", file);
    const int result = format_read_file(&profiles, path, &(struct format_options){0});
    const bool is_right = text_after(expect, "error:")
                              ? reports_error(&profiles, result, expect)
                              : !result && !count_wrong_facts(folder, path, profiles.items, expect);
    if (!is_right)
        print_error("%s is misread: %s\n", file, result ? error_message() : expect);
    profile_list_free(&profiles);
    free(path);
    return is_right;
}

static void check_folder(void **state)
{
    const struct folder *folder = *state;
    if (!file_is_folder(SAMPLES)) {
        print_message("no sample files in ../shared/data/formats\n");
        skip();
    }
    struct buffer manifest = {0};
    struct strlist rows = {0};
    size_t files = 0;
    size_t wrong = 0;
    assert_ok(file_read(&manifest, SAMPLES "/MANIFEST.tsv", MANIFEST_BYTES_MAX));
    strlist_split(&rows, manifest.data, manifest.length, '\n');
    for (size_t i = 0; i < rows.count; i++) {
        const char *rest = text_after(rows.items[i], folder->name);
        if (!rest || *rest != '/')
            continue;
        struct strlist cells = {0};
        strlist_split(&cells, rows.items[i], strlen(rows.items[i]), '\t');
        assert_true(cells.count > EXPECT_COLUMN);
        files++;
        wrong += !file_is_right(folder, cells.items[0], cells.items[EXPECT_COLUMN]);
        strlist_free(&cells);
    }
    strlist_free(&rows);
    buffer_free(&manifest);
    assert_true(files > 0);
    assert_int_equal(wrong, 0);
}

int main(void)
{
    struct CMUnitTest tests[COUNT_OF(folders)];
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        tests[i] = (struct CMUnitTest){folders[i].name, check_folder,
                                       .initial_state = (void *)&folders[i]};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
