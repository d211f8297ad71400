/* Keeps the series and the samples that pass every test given. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/units.h"
#include "plugin/postprocessor.h"
#include "stats/outliers.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

struct filter_options {
    struct strlist names, excluded, metrics;
    char *min_size, *max_size, *min, *max;
    bool outliers;
};

#define FIELD(name) offsetof(struct filter_options, name)
static const struct option_spec specs[] = {
    {"name", OPTION_LIST, FIELD(names), .value_name = "GLOB", .help = "keep only these series"},
    {"exclude", OPTION_LIST, FIELD(excluded), .value_name = "GLOB", .help = "drop these series"},
    {"metric", OPTION_LIST, FIELD(metrics), .value_name = "GLOB",
     .help = "keep only these metrics"},
    {"min-size", OPTION_TEXT, FIELD(min_size), .value_name = "N", .help = "drop smaller sizes"},
    {"max-size", OPTION_TEXT, FIELD(max_size), .value_name = "N", .help = "drop larger sizes"},
    {"min", OPTION_TEXT, FIELD(min), .value_name = "AMOUNT",
     .help = "drop values under this, such as 2ms"},
    {"max", OPTION_TEXT, FIELD(max), .value_name = "AMOUNT",
     .help = "drop values over this, such as 4MB"},
    {"outliers", OPTION_FLAG, FIELD(outliers),
     .help = "drop samples that are far from others of like size"},
};
static const struct option_table option_table = OPTION_TABLE(specs, struct filter_options);

struct limit {
    double amount; /* infinite when none was given */
    char unit[64]; /* empty for a bare number, which suits every series */
};

struct filter {
    const struct filter_options *options;
    struct limit min_size, max_size, min, max;
};

static bool find_count(struct unit_conversion *out, const char *name)
{
    const double factor = text_equal(name, "count") ? 1
                          : strlen(name) == 1       ? unit_multiple(*name)
                                                    : 0;
    if (factor > 0)
        *out = (struct unit_conversion){.unit = "count", .factor = factor};
    return factor > 0;
}

/* Also takes "ms/element" to "ns/element". False for an unknown unit, which stays as written. */
static bool convert_unit(struct limit *limit, const char *label)
{
    const size_t length = strcspn(label, "/");
    char *name = xstrndup(label, length);
    struct unit_conversion conversion = {.unit = name, .factor = 1};
    const bool is_known = !*label || unit_find(&conversion, name) || find_count(&conversion, name);
    limit->amount = unit_convert(limit->amount, conversion.factor);
    snprintf(limit->unit, sizeof(limit->unit), "%s%s", conversion.unit, label + length);
    free(name);
    return is_known;
}

/* Returns the label after the number, or NULL if there is no number. */
static const char *read_amount(double *amount, const char *text)
{
    for (size_t length = strspn(text, "0123456789+-.eE_"); length > 0; length--) {
        char *digits = xstrndup(text, length);
        int64_t whole = 0;
        const bool is_whole = number_parse_int(&whole, digits);
        *amount = (double)whole;
        const bool is_number = is_whole || number_parse_real(amount, digits);
        free(digits);
        if (is_number)
            return text + length + strspn(text + length, " ");
    }
    return NULL;
}

static int parse_size(struct limit *limit, const char *option, const char *text)
{
    if (!text)
        return 0;
    const char *label = read_amount(&limit->amount, text);
    if (!label || !convert_unit(limit, label) || text_equal(limit->unit, "ns"))
        return error_set("%s: expected a size such as 1000 or 64k, not '%s'", option, text);
    return 0;
}

static int parse_amount(struct limit *limit, const char *option, const char *text,
                        struct profile *profile)
{
    if (!text)
        return 0;
    const char *label = read_amount(&limit->amount, text);
    const bool is_known = label && convert_unit(limit, label);
    for (size_t i = 0; label && i < profile->series_count; i++) {
        const char *unit = profile->series[i].unit;
        if (!*label || text_equal(unit, limit->unit))
            return 0;
        if (text_equal(unit, label)) { /* a source's own unit, such as MB/s */
            read_amount(&limit->amount, text);
            snprintf(limit->unit, sizeof(limit->unit), "%s", label);
            return 0;
        }
    }
    if (!is_known)
        return error_set("%s: expected an amount such as 2ms, 4MB, 10k or 500, not '%s'", option,
                         text);
    profile_warn(profile, "filter: %s %s dropped nothing, as no series has such a unit", option,
                 text);
    return 0;
}

static double limit_for(const struct limit *limit, const struct series *series, double otherwise)
{
    return !*limit->unit || text_equal(limit->unit, series->unit) ? limit->amount : otherwise;
}

static bool is_wanted(const struct filter_options *options, const struct series *series)
{
    return strlist_selects(&options->names, series->name) &&
           strlist_selects(&options->metrics, series->metric) &&
           !strlist_matches(&options->excluded, series->name);
}

static void filter_series(struct series *out, const struct series *series, void *context)
{
    const struct filter *filter = context;
    if (!is_wanted(filter->options, series))
        return;
    out->traits.is_detail &= !filter->options->metrics.count;
    const double min = limit_for(&filter->min, series, -INFINITY);
    const double max = limit_for(&filter->max, series, INFINITY);
    bool *is_outlier = xcalloc(series->count, sizeof(*is_outlier));
    if (filter->options->outliers)
        outliers_find(is_outlier, series->sizes, series->values, series->count);
    for (size_t i = 0; i < series->count; i++) {
        const double value = series->values[i];
        if (is_outlier[i] || value < min || value > max)
            continue;
        if (!series->sizes)
            series_add(out, value);
        else if (series->sizes[i] >= filter->min_size.amount &&
                 series->sizes[i] <= filter->max_size.amount)
            series_add_sized(out, series->sizes[i], value);
    }
    free(is_outlier);
}

static int apply_filter(struct profile *profile, const void *values)
{
    const struct filter_options *options = values;
    struct filter filter = {options,
                            {.amount = -INFINITY},
                            {.amount = INFINITY},
                            {.amount = -INFINITY},
                            {.amount = INFINITY}};
    if (postprocessor_require_series(profile) < 0 ||
        parse_size(&filter.min_size, "min-size", options->min_size) < 0 ||
        parse_size(&filter.max_size, "max-size", options->max_size) < 0 ||
        parse_amount(&filter.min, "min", options->min, profile) < 0 ||
        parse_amount(&filter.max, "max", options->max, profile) < 0)
        return ERROR_FAILED;
    if (postprocessor_rewrite(profile, filter_series, &filter)) {
        line_table_keep_sizes(&profile->lines, filter.min_size.amount, filter.max_size.amount);
        return 0;
    }
    char *present = postprocessor_describe_series(profile);
    error_record("no sample passes; the profile has %s", present);
    free(present);
    return ERROR_FAILED;
}

const struct postprocessor filter_postprocessor = {
    .about.name = "filter",
    .about.summary = "keep samples by name, metric, size or amount, and drop outliers",
    .about.description =
        "Keeps what passes every test given. Limits include their ends. An amount with a\n"
        "unit applies only to the series that it suits, and a size range only to series\n"
        "with sizes and to the costs of lines. A call tree is left as it is.\n"
        "\n"
        "Outliers are judged against the other runs of the same size, or else against\n"
        "the trend of the neighbouring sizes.\n",
    .about.options = &option_table,
    .apply = apply_filter,
    .only_selects = true,
};
