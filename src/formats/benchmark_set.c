#include "formats/benchmark_set.h"

#include <math.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

const struct benchmark_metric benchmark_wall = {.name = "wall", .unit = "ns"};
const struct benchmark_metric benchmark_cpu = {.name = "cpu", .unit = "ns", .is_detail = true};

struct benchmark {
    struct benchmark_name name;
    size_t size; /* which of the name's numbers; their count for none */
    const char *series_name;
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

int benchmark_check_name(const char *name)
{
    return strlen(name) <= BENCHMARK_NAME_MAX
               ? 0
               : error_set("a benchmark's name may have at most %d KiB; give it a shorter one",
                           BENCHMARK_NAME_MAX >> 10);
}

static const char *keep_text(struct benchmark_set *set, const char *text)
{
    return text ? names_keep(&set->texts, text) : NULL;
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
        benchmark->name = *name;
        benchmark->name.text = keep_text(set, name->text);
        benchmark->name.prefix = keep_text(set, name->prefix);
        benchmark->name.long_prefix = keep_text(set, name->long_prefix);
        benchmark->name.long_suffix = keep_text(set, name->long_suffix);
    }
    return number;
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

/* Notes the value of one number in a name, and returns how many it has had in that family. */
static size_t count_values(struct distinct_counts *distinct, const struct benchmark_name *name,
                           size_t index)
{
    struct buffer place = {0};
    buffer_printf(&place, "%zu ", index);
    benchmark_name_add_family(&place, name);
    const size_t group =
        distinct_counts_add(distinct, place.data, number_exact(name->numbers[index].value).text);
    buffer_free(&place);
    return distinct->counts[group];
}

/* The size is the number that is named like one, or else the first that varies most. */
static void choose_sizes(struct benchmark_set *set)
{
    struct distinct_counts distinct = {0};
    for (size_t i = 0; i < set->count; i++) {
        const struct benchmark_name *name = &set->benchmarks[i].name;
        for (size_t j = 0; name->number_count > 1 && j < name->number_count; j++)
            count_values(&distinct, name, j);
    }
    for (size_t i = 0; i < set->count; i++) {
        struct benchmark *benchmark = &set->benchmarks[i];
        const struct benchmark_name *name = &benchmark->name;
        size_t most = 0;
        for (size_t j = 0; name->number_count > 1 && j < name->number_count; j++) {
            const size_t values = count_values(&distinct, name, j);
            const enum size_hint best = name->numbers[benchmark->size].hint;
            if (name->numbers[j].hint > best || (name->numbers[j].hint == best && values > most)) {
                benchmark->size = j;
                most = values;
            }
        }
    }
    distinct_counts_free(&distinct);
}

/* Takes the long name, and returns true, if another benchmark so far has the same short one. */
static bool name_benchmark(struct benchmark_set *set, struct benchmark *benchmark,
                           struct distinct_counts *distinct)
{
    struct buffer short_name = {0};
    struct buffer long_name = {0};
    benchmark_name_add_short(&short_name, &benchmark->name, benchmark->size);
    benchmark_name_add_long(&long_name, &benchmark->name, benchmark->size);
    const size_t group = distinct_counts_add(distinct, short_name.data, long_name.data);
    const bool is_shared = distinct->counts[group] > 1;
    benchmark->series_name = keep_text(set, is_shared ? long_name.data : short_name.data);
    buffer_free(&short_name);
    buffer_free(&long_name);
    return is_shared;
}

static void choose_names(struct benchmark_set *set)
{
    struct distinct_counts distinct = {0};
    bool is_any_shared = false;
    for (size_t i = 0; i < set->count; i++)
        is_any_shared |= name_benchmark(set, &set->benchmarks[i], &distinct);
    for (size_t i = 0; is_any_shared && i < set->count; i++)
        name_benchmark(set, &set->benchmarks[i], &distinct);
    distinct_counts_free(&distinct);
}

static int join_series(struct profile *profile, const struct series *values,
                       const struct benchmark *benchmark, enum value_kind kind)
{
    const bool has_size = benchmark->size < benchmark->name.number_count;
    struct series *series =
        profile_series(profile, benchmark->series_name, values->metric, values->unit);
    if (series->count && has_size != (series->sizes != NULL))
        return error_set("'%s' occurs both with and without a size; rename one", series->name);
    series->traits.higher_is_better = values->traits.higher_is_better;
    series->traits.is_detail = values->traits.is_detail;
    series->is_summary |= kind != VALUE_RUN;
    const double *size = has_size ? &benchmark->name.numbers[benchmark->size].value : NULL;
    for (size_t i = 0; i < values->count; i++)
        series_add_at(series, size, values->values[i]);
    return 0;
}

static int fill_profile(struct benchmark_set *set)
{
    if (!profile_has_samples(&set->unjoined))
        return error_set("%s holds no results: %s", set->file,
                         set->warnings.count ? set->warnings.items[0]
                                             : "no benchmark ran; look at the tool's filter");
    choose_sizes(set);
    choose_names(set);
    for (size_t i = 0; i < set->source_count; i++) {
        const struct series *values = &set->unjoined.series[i];
        const struct value_source *source = &set->sources[i];
        if (values->count && join_series(set->profile, values, &set->benchmarks[source->benchmark],
                                         source->kind) < 0)
            return error_prefix("%s", set->file);
    }
    for (size_t i = 0; i < set->warnings.count; i++)
        profile_warn(set->profile, "%s", set->warnings.items[i]);
    if (set->unlisted_warnings)
        profile_warn(set->profile, "and %zu more warning%s about failed or incomplete results",
                     set->unlisted_warnings, text_plural(set->unlisted_warnings));
    return 0;
}

int benchmark_set_finish(struct benchmark_set *set, int result)
{
    if (result >= 0)
        result = fill_profile(set);
    names_free(&set->identities);
    names_free(&set->texts);
    free(set->benchmarks);
    profile_free(&set->unjoined);
    free(set->sources);
    series_free(&set->outranked);
    strlist_free(&set->warnings);
    return result;
}
