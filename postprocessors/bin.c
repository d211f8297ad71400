/* Replaces the samples in each bucket of sizes by one statistic. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "plugin/postprocessor.h"
#include "stats/sorted_samples.h"
#include "util/error.h"
#include "util/number.h"
#include "util/order.h"
#include "util/text.h"

enum spacing { SPACING_LOG, SPACING_SIZE, SPACING_COUNT };
static const char *const spacing_names[] = {"log", "size", "count", NULL};

struct bin_options {
    char *statistic;
    int64_t buckets;
    enum spacing spacing;
};

static const struct option_spec specs[] = {
    {"statistic", OPTION_TEXT, offsetof(struct bin_options, statistic), .value_name = "NAME",
     .fallback = "median", .help = "median, mean, min, max, sum, count, or a percentile like p95"},
    {"buckets", OPTION_INT, offsetof(struct bin_options, buckets), .value_name = "N",
     .fallback = "10", .least = 1, .most = 1e9, .help = "how many buckets"},
    {"spacing", OPTION_CHOICE, offsetof(struct bin_options, spacing), .fallback = "log",
     .choices = spacing_names, .help = "what the buckets are equal in"},
};
static const struct option_table option_table = OPTION_TABLE(specs, struct bin_options);

enum statistic_kind { STATISTIC_QUANTILE, STATISTIC_MEAN, STATISTIC_SUM, STATISTIC_COUNT };

struct statistic {
    const char *name;
    enum statistic_kind kind;
    double share; /* of a quantile */
};

static const struct statistic statistics[] = {
    {"median", STATISTIC_QUANTILE, 0.5}, {"min", STATISTIC_QUANTILE, 0},
    {"max", STATISTIC_QUANTILE, 1},      {"mean", STATISTIC_MEAN, 0},
    {"sum", STATISTIC_SUM, 0},           {"count", STATISTIC_COUNT, 0},
};

struct binning {
    const struct bin_options *options;
    struct statistic statistic;
};

static int parse_statistic(struct statistic *out, const char *name)
{
    for (size_t i = 0; i < COUNT_OF(statistics); i++) {
        if (text_equal(name, statistics[i].name)) {
            *out = statistics[i];
            return 0;
        }
    }
    const char *digits = text_after(name, "p");
    double percent = 0;
    if (!digits || !number_parse_real(&percent, digits) || percent < 0 || percent > 100)
        return error_set("statistic: expected median, mean, min, max, sum, count, or a percentile "
                         "from p0 to p100, not '%s'",
                         name);
    *out = (struct statistic){name, STATISTIC_QUANTILE, percent / 100};
    return 0;
}

static double sum_up(double *values, size_t count, struct statistic statistic)
{
    if (statistic.kind == STATISTIC_QUANTILE)
        return order_quantile(values, count, statistic.share);
    if (statistic.kind == STATISTIC_COUNT)
        return (double)count;
    long double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    sum /= statistic.kind == STATISTIC_MEAN ? count : 1;
    return fmax(-DBL_MAX, fmin((double)sum, DBL_MAX));
}

static double bucket_of(const struct sorted_samples *sorted, size_t at,
                        const struct bin_options *options)
{
    const size_t last = sorted->count - 1;
    double share = (double)at / (double)sorted->count;
    if (options->spacing == SPACING_SIZE)
        share = (sorted->sizes[at] - sorted->sizes[0]) / (sorted->sizes[last] - sorted->sizes[0]);
    if (options->spacing == SPACING_LOG)
        share = (sorted_samples_log_size(sorted, at) - sorted_samples_log_size(sorted, 0)) /
                (sorted_samples_log_size(sorted, last) - sorted_samples_log_size(sorted, 0));
    /* A size on an edge belongs above it, however the division rounds. fmin drops a NaN. */
    return fmin(floor(share * (double)options->buckets + 1e-9), (double)(options->buckets - 1));
}

static size_t bucket_end(const struct sorted_samples *sorted, size_t start,
                         const struct bin_options *options)
{
    const double bucket = bucket_of(sorted, start, options);
    size_t end = sorted_samples_next_size(sorted, start);
    while (end < sorted->count && bucket_of(sorted, end, options) == bucket)
        end = sorted_samples_next_size(sorted, end);
    return end;
}

static void bin_series(struct series *out, const struct series *series, void *context)
{
    const struct binning *binning = context;
    const struct statistic statistic = binning->statistic;
    if (!series->sizes) {
        series_copy_samples(out, series);
        return;
    }
    /* The same statistic of the sizes keeps a growing series' buckets on its curve. */
    const bool is_total = statistic.kind == STATISTIC_SUM || statistic.kind == STATISTIC_COUNT;
    const struct statistic of_sizes = is_total ? statistics[0] : statistic;
    struct sorted_samples sorted;
    sorted_samples_init(&sorted, series->sizes, series->values, series->count);
    double *sizes = xmemdup(sorted.sizes, sorted.count, sizeof(*sizes));
    for (size_t start = 0, end = 0; start < sorted.count; start = end) {
        end = bucket_end(&sorted, start, binning->options);
        series_add_sized(out, sum_up(sizes + start, end - start, of_sizes),
                         sum_up(sorted.values + start, end - start, statistic));
    }
    out->is_summary |= out->count < series->count;
    if (statistic.kind == STATISTIC_COUNT) {
        replace_string(&out->unit, "count");
        out->traits = (struct traits){NOISE_NONE, SCOPE_NONE, .is_detail = out->traits.is_detail};
    }
    free(sizes);
    sorted_samples_free(&sorted);
}

static int apply_bin(struct profile *profile, const void *options)
{
    struct binning binning = {.options = options};
    if (parse_statistic(&binning.statistic, binning.options->statistic) < 0 ||
        postprocessor_require_sizes(profile) < 0)
        return ERROR_FAILED;
    postprocessor_rewrite(profile, bin_series, &binning);
    return 0;
}

const struct postprocessor bin_postprocessor = {
    .about.name = "bin",
    .about.summary = "reduce each bucket of sizes to one statistic",
    .about.description =
        "Splits each series' sizes into buckets, and keeps one sample for each bucket\n"
        "that is not empty. The runs of one size stay together. A series without sizes\n"
        "is left as it is.\n",
    .about.options = &option_table,
    .apply = apply_bin,
};
