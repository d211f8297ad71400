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

/* Checks that each row of the list has a name. Call benchmark_json_finish whatever the result. */
int benchmark_json_open(struct benchmark_json *out, struct profile *profile, struct input *input,
                        const char *list_key, const char *name_key);
int benchmark_json_finish(struct benchmark_json *json, int result);

/* A time in ns. It is NaN if `value` is absent, null or not finite; text is an error. */
int benchmark_json_time(double *out, const struct benchmark_json *json, const cJSON *value,
                        double factor);
/* For a row without its runs: keeps the "median" or else the "mean", in seconds, of `figures`. */
int benchmark_json_add_summary(struct benchmark_json *json, size_t benchmark, const char *name,
                               const cJSON *figures);

#endif
