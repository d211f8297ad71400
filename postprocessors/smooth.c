/* Replaces each value by an average or a median of its neighbours. */
#include <stdlib.h>

#include "plugin/postprocessor.h"
#include "stats/smoothing.h"
#include "util/error.h"

enum method { METHOD_AVERAGE, METHOD_MEDIAN, METHOD_KERNEL };
static const char *const method_names[] = {"average", "median", "kernel", NULL};
static const char *const kernel_names[] = {[SMOOTHING_GAUSSIAN] = "gaussian",
                                           [SMOOTHING_EPANECHNIKOV] = "epanechnikov",
                                           [SMOOTHING_TRICUBE] = "tricube",
                                           [SMOOTHING_UNIFORM] = "uniform",
                                           NULL};

struct smooth_options {
    enum method method;
    int64_t window;
    enum smoothing_kernel kernel;
    double bandwidth;
};

static const struct option_spec specs[] = {
    {"method", OPTION_CHOICE, offsetof(struct smooth_options, method), .fallback = "average",
     .choices = method_names, .help = "how to smooth"},
    {"window", OPTION_INT, offsetof(struct smooth_options, window), .value_name = "N",
     .fallback = "5", .least = 1, .most = 10001, .help = "samples in a moving average or median"},
    {"kernel", OPTION_CHOICE, offsetof(struct smooth_options, kernel), .fallback = "gaussian",
     .choices = kernel_names, .help = "the kernel method's weights"},
    {"bandwidth", OPTION_REAL, offsetof(struct smooth_options, bandwidth), .value_name = "SHARE",
     .most = 1, .help = "the kernel's reach, as a share of the size range, such as 10%"},
};
static const struct option_table option_table = OPTION_TABLE(specs, struct smooth_options);

static void smooth_series(struct series *out, const struct series *series, void *context)
{
    const struct smooth_options *options = context;
    if (!series->count)
        return;
    struct sorted_samples sorted;
    sorted_samples_init(&sorted, series->sizes, series->values, series->count);
    double *smoothed = xcalloc(sorted.count, sizeof(*smoothed));
    if (options->method == METHOD_KERNEL)
        smoothing_kernel(smoothed, &sorted, options->kernel, options->bandwidth);
    else if (options->method == METHOD_MEDIAN)
        smoothing_median(smoothed, &sorted, (size_t)options->window);
    else
        smoothing_average(smoothed, &sorted, (size_t)options->window);
    series_copy_samples(out, series);
    for (size_t i = 0; i < sorted.count; i++)
        out->values[sorted.origins[i]] = smoothed[i];
    free(smoothed);
    sorted_samples_free(&sorted);
}

static int apply_smooth(struct profile *profile, const void *values)
{
    struct smooth_options options = *(const struct smooth_options *)values;
    if (options.method != METHOD_KERNEL &&
        (options.bandwidth > 0 || options.kernel != SMOOTHING_GAUSSIAN))
        return error_set(
            "'kernel' and 'bandwidth' belong to another method; set 'method' to 'kernel'");
    if (postprocessor_require_series(profile) < 0)
        return ERROR_FAILED;
    postprocessor_rewrite(profile, smooth_series, &options);
    return 0;
}

const struct postprocessor smooth_postprocessor = {
    .about.name = "smooth",
    .about.summary = "even out noise by a moving average, a moving median or a kernel",
    .about.description =
        "Replaces each value by one made from its neighbours in order of size, or of runs\n"
        "where there are no sizes. Averages follow the local trend, so that neither the\n"
        "ends of a series nor geometric sizes bend it.\n",
    .about.options = &option_table,
    .apply = apply_smooth,
};
