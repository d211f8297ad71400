/* Google Benchmark's JSON or CSV: a row for each repetition, followed by rows that summarise them.
 */
#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_json.h"
#include "formats/format.h"
#include "formats/units.h"
#include "util/text.h"

/* The numbers in a row that are no counters. */
static const char *const bookkeeping[] = {"family_index",
                                          "per_family_instance_index",
                                          "repetitions",
                                          "repetition_index",
                                          "threads",
                                          "iterations",
                                          "real_time",
                                          "cpu_time",
                                          NULL};

static const struct {
    const char *key;
    struct benchmark_metric metric;
} known_counters[] = {
    /* These two are the time again, upside down. */
    {"bytes_per_second", {"throughput", "B/s", .higher_is_better = true, .is_detail = true}},
    {"items_per_second", {"rate", "items/s", .higher_is_better = true, .is_detail = true}},
    {"allocs_per_iter", {.name = "allocations", .unit = "count"}},
    {"max_bytes_used", {.name = "peak", .unit = "B"}},
    {"total_allocated_bytes", {"total_allocated_bytes", "B", .is_detail = true}},
    {"net_heap_growth", {"net_heap_growth", "B", .is_detail = true}},
};

struct google_reader {
    struct benchmark_json json;
    struct names names; /* of all rows */
};

static const struct benchmark_layout layout = {
    "benchmarks", "name", {"name,iterations,real_time,cpu_time"}};

static enum format_confidence detect_google_benchmark(const char *start)
{
    if (benchmark_layout_find_table(&layout, start))
        return FORMAT_CERTAIN;
    if (!json_start_has_key(start, "benchmarks", 1))
        return FORMAT_NO;
    return json_start_has_key(start, "real_time", 3) || json_start_has_key(start, "num_cpus", 2)
               ? FORMAT_CERTAIN
               : FORMAT_NO;
}

static bool has_row(const struct names *names, const char *name, int length, const char *suffix)
{
    char *wanted = xformat("%.*s%s", length, name, suffix);
    const bool is_found = names_has(names, wanted);
    free(wanted);
    return is_found;
}

/* A mean without a deviation is a benchmark of means. A deviation is never taken for a time. */
const char *google_benchmark_aggregate(const struct names *names, const char *name)
{
    static const char *const spreads[] = {"stddev", "cv", "BigO", "RMS", NULL};
    const char *underscore = strrchr(name, '_');
    if (!underscore || text_is_one_of(underscore + 1, spreads))
        return underscore ? underscore + 1 : NULL;
    const int length = (int)(underscore - name);
    const bool is_aggregate =
        text_is_one_of(underscore + 1, (const char *const[]){"mean", "median", NULL}) &&
        (has_row(names, name, length, "_stddev") || has_row(names, name, length, "_BigO") ||
         has_row(names, name, length, ""));
    return is_aggregate ? underscore + 1 : NULL;
}

/* Which aggregate the row is, or NULL for a repetition. Old versions, and the CSV, have no type. */
static const char *aggregate_of(const struct google_reader *reader, const cJSON *row)
{
    const char *name = json_member_text(row, "name");
    const char *type = json_member_text(row, "run_type");
    const char *stated = json_member_text(row, "aggregate_name");
    const char *underscore = strrchr(name, '_');
    if (type && !text_equal(type, "aggregate"))
        return NULL;
    if (stated)
        return stated;
    if (type)
        return underscore ? underscore + 1 : "";
    return google_benchmark_aggregate(&reader->names, name);
}

bool google_benchmark_add(size_t *benchmark, enum value_kind *kind, struct benchmark_set *set,
                          const char *row_name, const char *aggregate)
{
    *kind = !aggregate ? VALUE_RUN : text_equal(aggregate, "median") ? VALUE_MEDIAN : VALUE_MEAN;
    if (*kind == VALUE_MEAN && !text_equal(aggregate, "mean") && !text_equal(aggregate, "stddev"))
        return false;
    size_t length = strlen(row_name);
    if (aggregate && length > strlen(aggregate) + 1 && text_ends_with(row_name, aggregate))
        length -= strlen(aggregate) + 1;
    char *text = xstrndup(row_name, length);
    struct benchmark_name name = {.text = text};
    benchmark_name_split_path(&name, benchmark_run_options);
    const size_t known = set->count;
    *benchmark = benchmark_set_add(set, &name);
    const bool is_deviation = text_equal(aggregate, "stddev");
    if (is_deviation && *benchmark == known)
        benchmark_set_warn(set, "'%s' has a deviation but no time before it", text);
    if (!is_deviation)
        benchmark_set_list(set, text, text);
    free(text);
    return !is_deviation;
}

/* The file does not say which way a user's counter is better, so it is a detail. */
static struct benchmark_metric counter_metric(const char *key)
{
    for (size_t i = 0; i < COUNT_OF(known_counters); i++)
        if (text_equal(key, known_counters[i].key))
            return known_counters[i].metric;
    const bool is_rate = text_ends_with(key, "_per_second") || text_ends_with(key, "/s");
    return (struct benchmark_metric){key, is_rate ? "1/s" : "count", is_rate, .is_detail = true};
}

static void add_counters(struct benchmark_set *set, size_t benchmark, const cJSON *row,
                         enum value_kind kind)
{
    for (const cJSON *member = json_first(row); member; member = member->next) {
        if (!cJSON_IsNumber(member) || !*member->string ||
            text_is_one_of(member->string, bookkeeping))
            continue;
        const struct benchmark_metric metric = counter_metric(member->string);
        benchmark_set_add_value(set, benchmark, &metric, kind, member->valuedouble);
    }
}

static bool report_failure(struct benchmark_set *set, const cJSON *row, const char *name)
{
    const bool has_failed = cJSON_IsTrue(json_member(row, "error_occurred"));
    if (!has_failed && !cJSON_IsTrue(json_member(row, "skipped")))
        return false;
    if (has_failed)
        benchmark_set_fail(set, name, json_member_text(row, "error_message"));
    else
        benchmark_set_warn(set, "'%s' was skipped, and that run is left out: %s", name,
                           json_member_text_or(row, "skip_message", "no reason is given"));
    return true;
}

static int read_time_factor(double *out, const struct json_file *file, const cJSON *row)
{
    const cJSON *unit = json_member(row, "time_unit");
    struct unit_conversion conversion = {.factor = 1}; /* the first versions had only ns */
    if (unit && !(cJSON_IsString(unit) && unit_find(&conversion, unit->valuestring) &&
                  text_equal(conversion.unit, "ns")))
        return json_file_error(file, unit, "time_unit must be \"ns\", \"us\", \"ms\" or \"s\"");
    *out = conversion.factor;
    return 0;
}

static int read_row(struct google_reader *reader, const cJSON *row)
{
    struct benchmark_json *json = &reader->json;
    const char *name = json_member_text(row, "name");
    const char *aggregate = aggregate_of(reader, row);
    enum value_kind kind = VALUE_RUN;
    size_t benchmark = 0;
    if (report_failure(&json->set, row, name) ||
        !google_benchmark_add(&benchmark, &kind, &json->set, name, aggregate))
        return 0;

    const cJSON *real_time = json_member(row, "real_time");
    double factor = 1;
    double wall = NAN;
    double cpu = NAN;
    if (!real_time)
        return json_file_error(&json->file, row, "'%s' has no real_time", name);
    if (read_time_factor(&factor, &json->file, row) < 0 ||
        benchmark_json_time(&wall, json, real_time, factor) < 0 ||
        benchmark_json_time(&cpu, json, json_member(row, "cpu_time"), factor) < 0)
        return ERROR_FAILED;
    if (isnan(wall)) {
        benchmark_set_warn(&json->set, BENCHMARK_NOT_FINITE, name);
        return 0;
    }
    benchmark_set_add_value(&json->set, benchmark, &benchmark_wall, kind, wall);
    benchmark_set_add_value(&json->set, benchmark, &benchmark_cpu, kind, cpu);
    add_counters(&json->set, benchmark, row, kind);
    return 0;
}

int google_benchmark_read(struct profile *profile, struct benchmark_listing *listing,
                          struct input *input)
{
    struct google_reader reader = {0};
    int result = benchmark_json_open(&reader.json, profile, input, &layout);
    reader.json.set.listing = listing;
    for (const cJSON *row = json_first(reader.json.rows); row && !result; row = row->next)
        names_intern(&reader.names, json_member_text(row, "name"));
    for (const cJSON *row = json_first(reader.json.rows); row && !result; row = row->next)
        result = read_row(&reader, row);
    names_free(&reader.names);
    return benchmark_json_finish(&reader.json, result);
}

static int read_google_benchmark(struct profile *profile, struct input *input)
{
    return google_benchmark_read(profile, NULL, input);
}

const struct format google_benchmark_format = {
    .name = "google-benchmark",
    .summary = "Google Benchmark's JSON or CSV",
    .detect = detect_google_benchmark,
    .read = read_google_benchmark,
    .may_be_table = true,
};
