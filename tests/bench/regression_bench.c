/* The time of all models and the class, beside one gsl_fit_linear on the same points. */
#include <gsl/gsl_fit.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

#include "plugin/postprocessor.h"
#include "util/clock.h"
#include "util/number.h"
#include "util/random.h"

extern const struct postprocessor regression_postprocessor;

enum { ROUNDS = 7 };

static double time_one_line(const struct series *series)
{
    double out[6];
    const int64_t start = clock_steady_ns();
    gsl_fit_linear(series->sizes, 1, series->values, 1, series->count, &out[0], &out[1], &out[2],
                   &out[3], &out[4], &out[5]);
    return (double)(clock_steady_ns() - start);
}

static double time_regression(struct profile *profile)
{
    struct options options;
    options_init(&options, regression_postprocessor.about.options);
    const int64_t start = clock_steady_ns();
    if (regression_postprocessor.apply(profile, options.values))
        abort();
    const int64_t elapsed = clock_steady_ns() - start;
    options_free(&options);
    return (double)elapsed;
}

static void measure(size_t count, size_t size_count)
{
    struct profile profile = {0};
    struct series *series = profile_series(&profile, "sort", "wall", "ns");
    struct random random = {1};
    for (size_t i = 0; i < count; i++) {
        const double n = 1000 * (double)(1 + random_below(&random, size_count));
        series_add_sized(series, n, n * log(n) * (1 + random_unit(&random) / 10));
    }
    double ours = INFINITY;
    double line = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        ours = fmin(ours, time_regression(&profile));
        line = fmin(line, time_one_line(series));
    }
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%zu points, up to %zu sizes: %s (%.1fx one gsl_fit_linear), peak %s\n", count,
           size_count, number_human(ours, "ns").text, ours / line,
           number_human((double)usage.ru_maxrss * 1024, "B").text);
    profile_free(&profile);
}

int main(void)
{
    measure(100, 10);
    measure(1000, 10);
    measure(1000000, 10);
    measure(1000000, 1000000);
    return EXIT_SUCCESS;
}
