/*
 * regression_bench METHOD SIZES: prints the milliseconds that the regression takes, verdict
 * included, on a million points at up to SIZES distinct sizes.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugin/postprocessor.h"
#include "util/clock.h"
#include "util/number.h"
#include "util/random.h"

extern const struct postprocessor regression_postprocessor;

enum { POINT_COUNT = 1000000 };

static void add_points(struct profile *profile, size_t size_count)
{
    struct series *series = profile_series(profile, "sort", "wall", "ns");
    struct random random = {1};
    for (size_t i = 0; i < POINT_COUNT; i++) {
        const double n = 1000 * (double)(1 + random_below(&random, size_count));
        series_add_sized(series, n, n * log(n) * (1 + random_unit(&random) / 10));
    }
}

int main(int argc, char **argv)
{
    struct options options;
    options_init(&options, regression_postprocessor.about.options);
    int64_t size_count;
    if (argc != 3 || options_set(&options, options_find(options.table, "method"), argv[1]) < 0 ||
        !number_parse_int(&size_count, argv[2]) || size_count < 1) {
        fputs("usage: regression_bench METHOD SIZES\n", stderr);
        options_free(&options);
        return EXIT_FAILURE;
    }
    struct profile profile = {0};
    add_points(&profile, (size_t)size_count);
    const int64_t start = clock_steady_ns();
    const int result = regression_postprocessor.apply(&profile, options.values);
    printf("%.3f\n", (double)(clock_steady_ns() - start) / 1e6);
    profile_free(&profile);
    options_free(&options);
    return result < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
