/*
 * usage: gate_suite_bench CHECKS RATIO SIZES
 *
 * Simulates checks of a suite of 200 timings at SIZES sizes each, in which the first series is
 * RATIO times slower at its largest size. Prints how many end as a regression, and how many without
 * a verdict. A run varies by 2%, and one in twenty is delayed by up to half as much again.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "check/doubts.h"
#include "check/pairs.h"
#include "util/random.h"

enum { SERIES = 200, PAIRS_MAX = 96 };

static double noise(struct random *random)
{
    const double normal =
        sqrt(-2 * log(1 - random_unit(random))) * cos(2 * M_PI * random_unit(random));
    return exp(0.02 * normal) * (random_below(random, 20) ? 1 : 1 + random_unit(random) / 2);
}

static void simulate_run(struct profile *run, struct random *random, double ratio, int sizes)
{
    for (size_t i = 0; i < SERIES; i++) {
        char name[16];
        snprintf(name, sizeof(name), "case%zu", i);
        struct series *series = profile_series(run, name, "wall", "ns");
        series->traits.noise = NOISE_TIMING;
        series_clear_samples(series);
        for (int size = 1; size <= sizes; size++)
            series_add_sized(series, size, 1e6 * noise(random) * (!i && size == sizes ? ratio : 1));
    }
}

static enum verdict simulate_check(struct random *random, double ratio, int sizes)
{
    struct pairs pairs = {.job_count = 1};
    struct profile runs[SIDES] = {0};
    struct comparison comparison = {0};
    pairs.profiles[SIDE_NEW].header.job = xstrdup("suite");
    pairs.profiles[SIDE_NEW].header.collector = xstrdup("import");
    for (size_t count = 1; count <= PAIRS_MAX; count++) {
        simulate_run(&runs[SIDE_OLD], random, 1, sizes);
        simulate_run(&runs[SIDE_NEW], random, ratio, sizes);
        pairs_add(&pairs, 0, runs);
        if (sequential_is_look(count))
            pairs_look(&pairs, count == PAIRS_MAX);
    }
    pairs_conclude(&comparison, &pairs, &(struct pipeline){0});
    doubts_weigh(&comparison);
    const enum verdict verdict = comparison_verdict(&comparison);
    comparison_free(&comparison);
    for (enum side side = 0; side < SIDES; side++)
        profile_free(&runs[side]);
    pairs_free(&pairs);
    return verdict;
}

int main(int argc, char **argv)
{
    if (argc != 4)
        return EXIT_FAILURE;
    struct random random = {1};
    size_t counts[VERDICT_COUNT] = {0};
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--)
        counts[simulate_check(&random, strtod(argv[2], NULL), (int)strtol(argv[3], NULL, 10))]++;
    printf("%zu %zu\n", counts[VERDICT_REGRESSION], counts[VERDICT_UNKNOWN]);
    return EXIT_SUCCESS;
}
