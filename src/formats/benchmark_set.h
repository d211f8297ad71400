/*
 * What the readers of benchmark tools share. A reader adds each benchmark by its name, and then its
 * values. At the end, benchmarks that differ only in their size are joined into one series.
 *
 *     struct benchmark_set set = {.profile = profile, .file = input->name};
 *     const size_t benchmark = benchmark_set_add(&set, &name);
 *     series_add(benchmark_set_values(&set, benchmark, &benchmark_wall, VALUE_RUN), 12.5);
 *     return benchmark_set_finish(&set, result);
 */
#ifndef PERF_FORMATS_BENCHMARK_SET_H
#define PERF_FORMATS_BENCHMARK_SET_H

#include "formats/benchmark_listing.h"
#include "formats/benchmark_name.h"
#include "profile/profile.h"

#define BENCHMARK_NOT_FINITE "'%s' has a time that is not finite, which is left out"
#define BENCHMARK_NO_DIRECTION \
    "the file does not say whether more or less '%.80s' is better, so it is a detail"

enum { BENCHMARK_NAME_MAX = 16 << 10, BENCHMARK_WARNINGS_MAX = 20 };

/* Of a benchmark's metric, only the values of the highest kind are kept. */
enum value_kind { VALUE_MEAN, VALUE_MEDIAN, VALUE_RUN };

struct benchmark_metric {
    const char *name, *unit;
    bool higher_is_better, is_detail;
};
extern const struct benchmark_metric benchmark_wall, benchmark_cpu;

struct benchmark_set {
    struct profile *profile;
    const char *file;
    struct benchmark_listing *listing; /* or NULL */
    size_t count;                      /* of benchmarks so far */

    /* private */
    struct names identities, texts, failed;
    struct benchmark *benchmarks;
    size_t capacity;
    struct profile unjoined; /* a series for each benchmark and metric */
    struct value_source *sources;
    size_t source_count, source_capacity;
    struct series outranked;
    struct strlist warnings;
    size_t unlisted_warnings, path_bytes;
};

/*
 * Reads ns/op, MB/s, p99-ms and the like, and cuts `unit` into pieces for the result. Beside a
 * time, what only repeats it or has no known direction is a detail.
 */
struct benchmark_metric benchmark_read_unit(double *factor, char *unit, bool has_time);
/* Sets an error, without a place, if the name is past the limit. */
int benchmark_check_name(const char *name);
/* The same for a name that the reader has put together, and so may outgrow the file. */
int benchmark_set_check_path(struct benchmark_set *set, const char *name);
/* The number of the benchmark, which is added if it is new. */
size_t benchmark_set_add(struct benchmark_set *set, const struct benchmark_name *name);
/* The same for a name that people wrote, whose numbers are yet to be found. */
size_t benchmark_set_add_words(struct benchmark_set *set, const char *text);
/* Adds to the listing, if there is one. */
void benchmark_set_list(struct benchmark_set *set, const char *name, const char *filter);
/* Where to add finite values, without sizes. It holds until the next call. */
NEVER_NULL struct series *benchmark_set_values(struct benchmark_set *set, size_t benchmark,
                                               const struct benchmark_metric *metric,
                                               enum value_kind kind);
/* Adds one value, unless it is not finite. */
void benchmark_set_add_value(struct benchmark_set *set, size_t benchmark,
                             const struct benchmark_metric *metric, enum value_kind kind,
                             double value);
bool benchmark_set_has_values(const struct benchmark_set *set);
/* Reports what failed or was left out. Past the limit, warnings are only counted. */
void benchmark_set_warn(struct benchmark_set *set, const char *format, ...) PRINTF_LIKE(2, 3);
/* Notes a benchmark that reported an error, by its tool's name for it. */
void benchmark_set_note_failure(struct benchmark_set *set, const char *name);
/* The same with a warning. `message` may be NULL. */
void benchmark_set_fail(struct benchmark_set *set, const char *name, const char *message);
/* The same for a test around benchmarks. */
void benchmark_set_fail_test(struct benchmark_set *set, const char *name);
/* Fills the profile unless `result` is an error, and frees the set. No values is an error too. */
int benchmark_set_finish(struct benchmark_set *set, int result);

#endif
