/* Prints the milliseconds that the scatter view takes to draw a million samples and their models.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "plugin/postprocessor.h"
#include "plugin/view.h"
#include "util/clock.h"
#include "util/random.h"

extern const struct postprocessor regression_postprocessor;
extern const struct view scatter_view;

enum { SAMPLE_COUNT = 1000000 };

static int fill_profile(struct profile *profile)
{
    struct series *series = profile_series(profile, "sort", "wall", "ns");
    struct random random = {1};
    for (size_t i = 0; i < SAMPLE_COUNT; i++) {
        const double n = 100 + (double)random_below(&random, 1000000);
        const double pause = random_below(&random, 5000) ? 0 : 3 * random_unit(&random);
        series_add_sized(series, n, round(n * log(n) * (1 + random_unit(&random) / 2 + pause)));
    }
    struct options options;
    options_init(&options, regression_postprocessor.about.options);
    const int result = regression_postprocessor.apply(profile, options.values);
    options_free(&options);
    return result;
}

static int time_drawing(struct profile *profile)
{
    struct options settings;
    struct options options;
    options_init(&settings, &view_settings_table);
    options_init(&options, scatter_view.about.options);
    const struct view_source source = {"big.csv", .profiles = profile, .profile_count = 1};
    const struct view_input input = {&source, 1, settings.values};
    struct buffer out = {0};
    const int64_t start = clock_steady_ns();
    const int result = scatter_view.draw(&out, &input, options.values);
    printf("%.3f\n", (double)(clock_steady_ns() - start) / 1e6);
    buffer_free(&out);
    options_free(&options);
    options_free(&settings);
    return result;
}

int main(void)
{
    struct profile profile = {0};
    const bool is_drawn = fill_profile(&profile) == 0 && time_drawing(&profile) == 0;
    profile_free(&profile);
    return is_drawn ? EXIT_SUCCESS : EXIT_FAILURE;
}
