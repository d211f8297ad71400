/* What the readers of benchmark tools' JSON share: a list of rows, each with a name and times. */
#ifndef PERF_FORMATS_BENCHMARK_JSON_H
#define PERF_FORMATS_BENCHMARK_JSON_H

#include "formats/benchmark_set.h"
#include "formats/json_file.h"

struct benchmark_json {
    struct json_file file;
    struct benchmark_set set;
    const cJSON *rows;
};

struct benchmark_layout {
    const char *list_key, *name_key;
    const char *headings[2]; /* that mark the tool's CSV, in each version; or NULL */
};

/* Those of the layout's headings that `start` has, or NULL. */
const char *benchmark_layout_find_table(const struct benchmark_layout *layout, const char *start);
/* Checks that each row of the list has a name. Call benchmark_json_finish whatever the result. */
int benchmark_json_open(struct benchmark_json *out, struct profile *profile, struct input *input,
                        const struct benchmark_layout *layout);
/* The same check, for any list. */
int benchmark_json_check_rows(const struct json_file *file, const cJSON *rows,
                              const struct benchmark_layout *layout);
int benchmark_json_finish(struct benchmark_json *json, int result);

/* A time in ns. It is NaN if `value` is absent, null or not finite; text is an error. */
int benchmark_json_time(double *out, const struct benchmark_json *json, const cJSON *value,
                        double factor);
/* For a row without its runs: keeps the "median" or else the "mean", in seconds, of `figures`. */
int benchmark_json_add_summary(struct benchmark_json *json, size_t benchmark, const char *name,
                               const cJSON *figures);

/* Finds the numbers in the id of a pytest test. `parameters` is an object, or NULL if unknown. */
void pytest_split_id(struct benchmark_name *name, const cJSON *parameters);
/*
 * Which aggregate a row of Google Benchmark is by its name alone, among the `names` of all rows; or
 * NULL for a repetition.
 */
const char *google_benchmark_aggregate(const struct names *names, const char *name);
/* Adds the benchmark that such a row belongs to. False for an aggregate that is no time. */
bool google_benchmark_add(size_t *benchmark, enum value_kind *kind, struct benchmark_set *set,
                          const char *row_name, const char *aggregate);

#endif
