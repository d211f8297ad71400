#include "unit.h"

#include <math.h>

#include "postprocessors/regression/verdict.h"
#include "util/random.h"

enum { ROUNDS = 40, APPENDS = 100000 };

static const struct growth *judge(struct profile *profile, enum statistic statistic)
{
    struct series *series = &profile->series[0];
    struct points points;
    points_init(&points, series->sizes, series->values, series->count);
    growth_clear(&series->growth);
    struct bins bins;
    verdict_judge(&bins, series, profile, &points, MODEL_SET_ALL, statistic);
    points_free(&points);
    return &series->growth;
}

static bool is_class(struct profile *profile, enum statistic statistic, const char *name)
{
    return strcmp(judge(profile, statistic)->class_name, name) == 0;
}

static void add(struct profile *profile, const char *metric, double size, double value)
{
    series_add_sized(profile_series(profile, "f", metric, "ns"), size, value);
}

static double noise(struct random *random)
{
    return 1 - 0.1 * log(1 - random_unit(random));
}

/* An array that doubles when full, timed by a clock with steps of 10 ns on a busy machine. */
static double append_ns(size_t size, struct random *random)
{
    const double copying = size & (size - 1) ? 0 : 60 + 4 * (double)size;
    const double preemption = random_below(random, 30000) ? 0 : 5e4 * random_unit(random);
    return 10 * round(((30 + copying) * noise(random) + preemption) / 10);
}

static void count_append_classes(size_t *right, struct profile *profile)
{
    right[STATISTIC_TYPICAL] += is_class(profile, STATISTIC_TYPICAL, "constant");
    right[STATISTIC_MEAN] += is_class(profile, STATISTIC_MEAN, "constant");
    right[STATISTIC_MAX] += is_class(profile, STATISTIC_MAX, "linear");
    profile_free(profile);
}

static void check_append_classes(const size_t *right)
{
    print_message("typical %zu, mean %zu, max %zu\n", right[0], right[1], right[2]);
    for (size_t i = 0; i <= STATISTIC_MAX; i++)
        assert_in_range(right[i], ROUNDS - 2, ROUNDS);
}

TEST(a_fall_within_the_floor_leaves_a_cost_constant)
{
    struct profile profile = {0};
    for (size_t size = 1; size <= 4096; size *= 2)
        add(&profile, "wall", (double)size, size == 1 ? 13000 : size < 1024 ? 35 : 16);
    assert_true(is_class(&profile, STATISTIC_TYPICAL, ""));
    profile.series[0].traits.floor = TRAITS_FUNCTION_FLOOR_NS;
    assert_true(is_class(&profile, STATISTIC_TYPICAL, "constant"));
    profile_free(&profile);
}

TEST(every_append_is_constant_constant_and_linear)
{
    struct random random = {1};
    size_t right[STATISTIC_MAX + 1] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        struct profile profile = {0};
        struct series *series = profile_series(&profile, "f", "wall", "ns");
        const size_t count = 5000 + random_below(&random, APPENDS);
        for (size_t size = 0; size < count; size++)
            series_add_sized(series, (double)size, append_ns(size, &random));
        count_append_classes(right, &profile);
    }
    check_append_classes(right);
}

/* As the complexity collector stores them: a sample that misses the rare calls, and summaries. */
static void add_sampled_run(struct profile *profile, size_t count, struct random *random)
{
    for (size_t from = 1; from < count; from *= 2) {
        const size_t to = 2 * from < count ? 2 * from : count;
        double total = 0;
        double worst = 0;
        size_t worst_size = from;
        for (size_t size = from; size < to; size++) {
            const double cost = append_ns(size, random);
            total += cost;
            worst_size = cost > worst ? size : worst_size;
            worst = fmax(worst, cost);
            if (random_below(random, from) < 50)
                add(profile, "wall", (double)size, cost);
        }
        add(profile, "wall_mean", round((double)(from + to - 1) / 2), total / (double)(to - from));
        add(profile, "wall_max", (double)worst_size, worst);
    }
}

TEST(sampled_appends_are_judged_by_their_exact_summaries)
{
    struct random random = {2};
    size_t right[STATISTIC_MAX + 1] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        struct profile profile = {0};
        const size_t count = 5000 + random_below(&random, APPENDS);
        for (int run = 0; run <= round % 5; run++)
            add_sampled_run(&profile, count, &random);
        count_append_classes(right, &profile);
    }
    check_append_classes(right);
}

TEST(notes_name_the_jump_and_the_statistic)
{
    struct profile profile = {0};
    for (int size = 250; size <= 3000; size += 250)
        add(&profile, "wall", size, 4.0 * size);
    assert_int_equal(judge(&profile, STATISTIC_TYPICAL)->notes.count, 0);
    assert_string_equal(judge(&profile, STATISTIC_MAX)->notes.items[0],
                        "judged by the max (worst) cost at each size");

    for (int size = 4000; size <= 32000; size *= 2)
        add(&profile, "wall", size, 10.0 * size);
    const struct growth *growth = judge(&profile, STATISTIC_TYPICAL);
    assert_int_equal(growth->notes.count, 1);
    assert_string_equal(growth->notes.items[0], "linear, 2.5x dearer past n = 3000");
    profile_free(&profile);
}

/* Flat while the tree stays in the cache, then seven times dearer along a straight or bent climb.
 */
TEST(a_search_that_outgrows_the_cache_is_logarithmic)
{
    struct random random = {3};
    for (int bend = 10; bend <= 20; bend += 2) {
        struct profile profile = {0};
        for (int i = 0; i < 4096; i++) {
            const double size = floor(pow(16000, i / 4095.0));
            const double climb = pow(fmax(0, log(size / 500) / log(32)), bend / 10.0);
            add(&profile, "wall", size, (70 + 430 * climb) * noise(&random) * (i < 5 ? 20 : 1));
        }
        const struct growth *growth = judge(&profile, STATISTIC_TYPICAL);
        assert_string_equal(growth->class_name, "logarithmic");
        assert_int_equal(growth->notes.count, 1);
        profile_free(&profile);
    }
}

TEST(linear_work_after_start_up_stays_linear)
{
    struct random random = {4};
    for (int round = 0; round < ROUNDS; round++) {
        struct profile profile = {0};
        const int doublings = 5 + round % 8;
        const double work = 7e5 * pow(10, random_unit(&random));
        for (int i = 0; i < 20 * (doublings + 1); i++) {
            const int step = i % (doublings + 1);
            add(&profile, "wall", ldexp(1000, step),
                (1e6 + ldexp(work, step - doublings)) * noise(&random));
        }
        const struct growth *growth = judge(&profile, STATISTIC_TYPICAL);
        assert_string_equal(growth->class_name, "linear");
        assert_int_equal(growth->notes.count, 0);
        profile_free(&profile);
    }
}

static void check_exact(double (*cost)(double), double from, double step, int count,
                        const char *name, size_t warnings)
{
    struct profile profile = {0};
    for (int i = 0; i < count; i++)
        add(&profile, "wall", from + step * i, cost(from + step * i));
    const struct growth *growth = judge(&profile, STATISTIC_TYPICAL);
    assert_string_equal(growth->class_name, name);
    assert_int_equal(growth->warnings.count, warnings);
    assert_int_equal(growth->notes.count, 0);
    profile_free(&profile);
}

static double square_less_overhead(double n)
{
    return 100 * n * n - 9000;
}

static double line(double n)
{
    return 3 * n + 7;
}

static double line_from_a_billion(double n)
{
    return 5 * (n - 1e9) + 1;
}

static double merge_comparisons(double n)
{
    return round(n * log2(n) - 1.25 * n);
}

static double whole_n_log_n(double n)
{
    return round(n * log2(n));
}

TEST(exact_values_get_their_class)
{
    check_exact(square_less_overhead, 1, 1, 12, "quadratic", 0);
    check_exact(square_less_overhead, 1, 1, 20, "quadratic", 0);
    check_exact(square_less_overhead, 1, 1, 200, "quadratic", 0);
    check_exact(square_less_overhead, 10, 10, 10, "quadratic", 0);
    check_exact(line, 1e9, 1, 20, "", 1);
    check_exact(line_from_a_billion, 1e9, 1, 20, "", 1);
    for (int count = 3; count <= 5; count++) {
        check_exact(line, 1000, 1000, count, "linear", 1);
        check_exact(merge_comparisons, 1000, 1000, count, "linearithmic", 1);
        check_exact(whole_n_log_n, 1000, 1000, count, "linearithmic", 1);
        check_exact(whole_n_log_n, 1e6, 1e6, count, "linearithmic", 1);
    }
}

/* Medians of whole runs of the example's sorts, in hundredths of a millisecond, at 125 x 2^i. */
static void assert_runs_are(const char *name, const double *medians, size_t count)
{
    struct profile profile = {0};
    for (size_t i = 0; i < count; i++)
        add(&profile, "wall", ldexp(125, (int)i), medians[i] * 1e4);
    assert_string_equal(judge(&profile, STATISTIC_TYPICAL)->class_name, name);
    profile_free(&profile);
}

TEST(start_up_and_a_jump_do_not_hide_the_class_of_a_few_whole_runs)
{
    assert_runs_are("linearithmic", (const double[]){163, 243, 436, 820, 1701, 3674, 8492}, 7);
    assert_runs_are("linearithmic", (const double[]){161, 218, 353, 618, 1177, 2581, 5395}, 7);
    assert_runs_are("quadratic", (const double[]){157, 286, 695, 1989, 6274, 21187}, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(start_up_and_a_jump_do_not_hide_the_class_of_a_few_whole_runs),
        cmocka_unit_test(a_fall_within_the_floor_leaves_a_cost_constant),
        cmocka_unit_test(every_append_is_constant_constant_and_linear),
        cmocka_unit_test(sampled_appends_are_judged_by_their_exact_summaries),
        cmocka_unit_test(notes_name_the_jump_and_the_statistic),
        cmocka_unit_test(a_search_that_outgrows_the_cache_is_logarithmic),
        cmocka_unit_test(linear_work_after_start_up_stays_linear),
        cmocka_unit_test(exact_values_get_their_class),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
