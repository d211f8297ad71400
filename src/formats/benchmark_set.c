#include "formats/benchmark_set.h"

#include <math.h>
#include <stdlib.h>

#include "formats/units.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

const struct benchmark_metric benchmark_wall = {.name = "wall", .unit = "ns"};
const struct benchmark_metric benchmark_cpu = {.name = "cpu", .unit = "ns", .is_detail = true};

struct benchmark {
    double size; /* or NaN */
    bool is_long;
    const char *short_name, *long_name, *series_name; /* equal texts have one address */
    bool has_alias;
};

struct value_source {
    size_t benchmark;
    enum value_kind kind;
};

/* Counts the different members of each group. */
struct distinct_counts {
    struct names groups, pairs;
    size_t *counts;
    size_t count, capacity;
};

static size_t distinct_counts_add(struct distinct_counts *distinct, const char *group,
                                  const char *member)
{
    const size_t number = names_intern(&distinct->groups, group);
    if (number == distinct->count)
        (void)ARRAY_PUSH(distinct->counts, distinct->count, distinct->capacity);
    const size_t known = distinct->pairs.list.count;
    char *pair = xformat("%zu %s", number, member);
    distinct->counts[number] += names_intern(&distinct->pairs, pair) == known;
    free(pair);
    return number;
}

static void distinct_counts_free(struct distinct_counts *distinct)
{
    names_free(&distinct->groups);
    names_free(&distinct->pairs);
    free(distinct->counts);
}

struct benchmark_metric benchmark_read_unit(double *factor, char *unit, bool has_time)
{
    const bool is_rate = text_ends_with(unit, "/s") || text_ends_with(unit, "/sec");
    struct unit_conversion conversion;
    *factor = 1;
    if (text_equal(unit, "allocs/op"))
        return (struct benchmark_metric){.name = "allocations", .unit = "count"};

    char *slash = is_rate || text_ends_with(unit, "/op") || text_ends_with(unit, "/iter")
                      ? strrchr(unit, '/')
                      : NULL;
    char *dash = strrchr(unit, '-');
    if (slash)
        *slash = '\0';
    if (!unit_find(&conversion, dash ? dash + 1 : unit) || dash == unit ||
        (is_rate && !text_equal(conversion.unit, "B"))) {
        if (slash)
            *slash = '/';
        /* Nothing says which way a user's own count is better. */
        return (struct benchmark_metric){unit, is_rate ? unit : "count", is_rate,
                                         .is_detail = has_time && !is_rate};
    }
    *factor = conversion.factor;
    if (dash)
        *dash = '\0';
    if (is_rate) /* plain MB/s is the time again, upside down */
        return (struct benchmark_metric){dash ? unit : "throughput", "B/s", true,
                                         .is_detail = has_time && !dash};
    return (struct benchmark_metric){.name = dash ? unit : conversion.metric,
                                     .unit = conversion.unit};
}

int benchmark_check_name(const char *name)
{
    return strlen(name) <= BENCHMARK_NAME_MAX
               ? 0
               : error_set("a benchmark's name may have at most %d KiB; give it a shorter one",
                           BENCHMARK_NAME_MAX >> 10);
}

int benchmark_set_check_path(struct benchmark_set *set, const char *name)
{
    enum { PATH_BYTES_MAX = 64 << 20 };
    set->path_bytes += strlen(name);
    return set->path_bytes <= PATH_BYTES_MAX
               ? benchmark_check_name(name)
               : error_set("the names take more than the limit of %d MiB; split the file",
                           PATH_BYTES_MAX >> 20);
}

static const char *keep_name(struct benchmark_set *set, const struct benchmark_name *name,
                             size_t size,
                             void (*add)(struct buffer *, const struct benchmark_name *, size_t))
{
    struct buffer text = {0};
    add(&text, name, size);
    const char *kept = names_keep(&set->texts, buffer_text(&text));
    buffer_free(&text);
    return kept;
}

size_t benchmark_set_add(struct benchmark_set *set, const struct benchmark_name *name)
{
    struct buffer identity = {0};
    benchmark_name_add_long(&identity, name, name->number_count);
    for (size_t i = 0; i < name->number_count; i++)
        buffer_printf(&identity, "\n%s", number_exact(name->numbers[i].value).text);
    const size_t number = names_intern(&set->identities, buffer_text(&identity));
    buffer_free(&identity);
    if (number == set->count) {
        struct benchmark *benchmark = ARRAY_PUSH(set->benchmarks, set->count, set->capacity);
        const size_t size = benchmark_name_choose_size(name);
        benchmark->size = size < name->number_count ? name->numbers[size].value : NAN;
        benchmark->is_long = name->is_long;
        benchmark->short_name = keep_name(set, name, size, benchmark_name_add_short);
        benchmark->long_name = keep_name(set, name, size, benchmark_name_add_long);
    }
    return number;
}

size_t benchmark_set_add_words(struct benchmark_set *set, const char *text)
{
    struct benchmark_name name = {.text = text};
    benchmark_name_split_words(&name);
    return benchmark_set_add(set, &name);
}

void benchmark_set_list(struct benchmark_set *set, const char *name, const char *filter)
{
    if (!set->listing)
        return;
    strlist_add(&set->listing->names, name);
    strlist_add(&set->listing->filters, filter);
}

struct series *benchmark_set_values(struct benchmark_set *set, size_t benchmark,
                                    const struct benchmark_metric *metric, enum value_kind kind)
{
    struct series *series = profile_series(&set->unjoined, number_exact((double)benchmark).text,
                                           metric->name, metric->unit);
    const size_t number = (size_t)(series - set->unjoined.series);
    if (number == set->source_count)
        (void)ARRAY_PUSH(set->sources, set->source_count, set->source_capacity);
    struct value_source *source = &set->sources[number];
    if (kind < source->kind && series->count)
        return &set->outranked;
    if (kind != source->kind)
        series_clear_samples(series);
    *source = (struct value_source){benchmark, kind};
    series->traits.higher_is_better = metric->higher_is_better;
    series->traits.is_detail = metric->is_detail;
    return series;
}

void benchmark_set_add_value(struct benchmark_set *set, size_t benchmark,
                             const struct benchmark_metric *metric, enum value_kind kind,
                             double value)
{
    if (isfinite(value))
        series_add(benchmark_set_values(set, benchmark, metric, kind), value);
}

bool benchmark_set_has_values(const struct benchmark_set *set)
{
    return profile_has_samples(&set->unjoined);
}

void benchmark_set_warn(struct benchmark_set *set, const char *format, ...)
{
    if (set->warnings.count == BENCHMARK_WARNINGS_MAX) {
        set->unlisted_warnings++;
        return;
    }
    va_list values;
    va_start(values, format);
    strlist_add_once(&set->warnings, format, values);
    va_end(values);
}

void benchmark_set_note_failure(struct benchmark_set *set, const char *name)
{
    names_intern(&set->failed, name);
}

void benchmark_set_fail(struct benchmark_set *set, const char *name, const char *message)
{
    benchmark_set_note_failure(set, name);
    benchmark_set_warn(set, "'%s' failed, and that run is left out%s%s", name,
                       message && *message ? ": " : "", message ? message : "");
}

void benchmark_set_fail_test(struct benchmark_set *set, const char *name)
{
    benchmark_set_note_failure(set, name);
    benchmark_set_warn(set, "'%s' failed as a test, so some of its benchmarks may be missing",
                       name);
}

/* Returns how many long names so far share the benchmark's short one, among those of a group. */
static size_t count_namesakes(struct distinct_counts *distinct, const struct benchmark *benchmark,
                              char group)
{
    char *key = xformat("%c%s", group, benchmark->short_name);
    const size_t number = distinct_counts_add(distinct, key, benchmark->long_name);
    free(key);
    return distinct->counts[number];
}

static bool has_size(const struct benchmark *benchmark)
{
    return !isnan(benchmark->size);
}

/* The first pass counts the namesakes, and the second knows them all. */
static void choose_names(struct benchmark_set *set)
{
    struct distinct_counts distinct = {0};
    for (size_t i = 0; i < 2 * set->count; i++) {
        struct benchmark *benchmark = &set->benchmarks[i % set->count];
        const bool is_shared = count_namesakes(&distinct, benchmark, '*') > 1;
        const bool is_telling =
            count_namesakes(&distinct, benchmark, has_size(benchmark) ? 's' : '-') == 1;
        benchmark->series_name =
            is_shared || benchmark->is_long ? benchmark->long_name : benchmark->short_name;
        benchmark->has_alias = is_telling && benchmark->series_name != benchmark->short_name;
    }
    distinct_counts_free(&distinct);
}

static int join_series(struct profile *profile, const struct series *values,
                       const struct benchmark *benchmark, enum value_kind kind)
{
    struct series *series =
        profile_series(profile, benchmark->series_name, values->metric, values->unit);
    if (series->count && has_size(benchmark) != (series->sizes != NULL))
        return error_set("'%s' occurs both with and without a size; rename one", series->name);
    profile_set_alias(profile, series, benchmark->has_alias ? benchmark->short_name : NULL);
    series->traits.higher_is_better = values->traits.higher_is_better;
    series->traits.is_detail = values->traits.is_detail;
    series->is_summary |= kind != VALUE_RUN;
    const double *size = has_size(benchmark) ? &benchmark->size : NULL;
    for (size_t i = 0; i < values->count; i++)
        series_add_at(series, size, values->values[i]);
    return 0;
}

/* The failures are told even if nothing else is left. */
static int fill_profile(struct benchmark_set *set)
{
    strlist_add_list(&set->profile->failed_cases, &set->failed.list);
    for (size_t i = 0; i < set->warnings.count; i++)
        profile_warn(set->profile, "%s", set->warnings.items[i]);
    if (set->unlisted_warnings)
        profile_warn(set->profile, "and %zu more warning%s about failed or incomplete results",
                     set->unlisted_warnings, text_plural(set->unlisted_warnings));
    if (!benchmark_set_has_values(set))
        return error_set("%s holds no results: %s", set->file,
                         set->warnings.count ? set->warnings.items[0]
                                             : "no benchmark ran; look at the tool's filter");
    choose_names(set);
    for (size_t i = 0; i < set->source_count; i++) {
        const struct series *values = &set->unjoined.series[i];
        const struct value_source *source = &set->sources[i];
        if (values->count && join_series(set->profile, values, &set->benchmarks[source->benchmark],
                                         source->kind) < 0)
            return error_prefix("%s", set->file);
    }
    return 0;
}

int benchmark_set_finish(struct benchmark_set *set, int result)
{
    if (result >= 0)
        result = fill_profile(set);
    names_free(&set->identities);
    names_free(&set->texts);
    names_free(&set->failed);
    free(set->benchmarks);
    profile_free(&set->unjoined);
    free(set->sources);
    series_free(&set->outranked);
    strlist_free(&set->warnings);
    return result;
}
