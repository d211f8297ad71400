/* The classes of exact costs: formulas, and the counts of real algorithms on random keys. */
#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "stats/exact_growth.h"
#include "util/random.h"

enum { SIZES_MAX = 10, TRIALS = 200 };

struct range {
    size_t count;
    double sizes[SIZES_MAX];
};

static const struct range doublings = {6, {1000, 2000, 4000, 8000, 16000, 32000}};
static const struct range ranges[] = {
    {6, {100, 200, 400, 800, 1600, 3200}},
    {4, {500, 1000, 2000, 4000}},
    {5, {30, 100, 300, 1000, 3000}},
    {10, {300, 600, 900, 1200, 1500, 1800, 2100, 2400, 2700, 3000}},
};

#define FIND(out, range, formula)                                       \
    do {                                                                \
        double costs[SIZES_MAX];                                        \
        for (size_t at = 0; at < (range).count; at++) {                 \
            const double n = (range).sizes[at];                         \
            costs[at] = floor(formula);                                 \
        }                                                               \
        (out) = exact_growth_find((range).sizes, costs, (range).count); \
    } while (0)

#define assert_class(range, formula, name, power)    \
    do {                                             \
        struct exact_growth found;                   \
        FIND(found, range, formula);                 \
        assert_non_null(found.class_name);           \
        assert_string_equal(found.class_name, name); \
        assert_close(found.exponent, power, 0.03);   \
    } while (0)

#define assert_no_class(range, formula)                        \
    do {                                                       \
        struct exact_growth found;                             \
        FIND(found, range, formula);                           \
        assert_null(found.class_name);                         \
        assert_true(isnan(found.exponent));                    \
        assert_true(isnan(exact_growth_predict(&found, 1e6))); \
    } while (0)

TEST(a_sum_is_classed_by_its_fastest_term)
{
    assert_class(doublings, 50 * n + n * n / 4000, "quadratic", 2);
    assert_class(ranges[0], 50 * n + n * n / 4000, "quadratic", 2);
    assert_class(doublings, 1e6 + 3 * n + n * n / 1e5, "quadratic", 2);
    assert_class(doublings, 20 * n * log2(n) + n * n / 1000, "quadratic", 2);
    assert_class(doublings, 1e5 + 40 * n + n * log2(n), "linearithmic", 1.1);
    assert_class(doublings, n * n * n / 1e6 + n * n + n, "cubic", 3);
    assert_class(doublings, n + 30 * sqrt(n), "linear", 1);
    assert_class(doublings, 1e5 + n / 100, "linear", 1);
    assert_class(doublings, 7 + 0 * n, "constant", 0);
    assert_class(doublings, 0 * n, "constant", 0);
}

TEST(growth_between_or_beyond_the_classes_is_a_power)
{
    assert_class(doublings, 100 * cbrt(n), "power", 1.0 / 3);
    assert_class(doublings, pow(n, 1.585), "power", 1.585);
    assert_class(doublings, 1e5 + 30 * n + pow(n, 1.585), "power", 1.585);
    assert_class(ranges[0], pow(n, 5), "power", 5);
    const struct range steps = {5, {20, 22, 24, 26, 28}};
    assert_class(steps, 1e4 + pow(1.618, n), "exponential", 28 * log(1.618));
}

TEST(stairs_keep_the_class_of_their_slope)
{
    assert_class(ranges[3], floor(log2(n)), "logarithmic", 1 / log(3000));
    assert_class(ranges[3], exp2(ceil(log2(n))), "linear", 1);
    assert_class(doublings, n * (n > 10000 ? 1.5 : 1), "linear", 1);
}

TEST(data_that_supports_no_class_gets_none)
{
    const struct range two = {2, {10, 1000}}, narrow = {4, {1000, 1100, 1200, 1300}};
    assert_no_class(two, n);
    assert_no_class(narrow, n * n);
    assert_no_class(doublings, n > 10000 ? n * n : 0);
    assert_no_class(doublings, n == 4000 ? 0 : 3);
    assert_no_class(doublings, n == 2000 || n == 16000 ? 9000 : 40);
    assert_no_class(doublings, n == 32000 ? 4 * n : n);
}

TEST(the_curve_predicts_larger_sizes)
{
    struct exact_growth found;
    FIND(found, doublings, 50 * n + n * n / 4000);
    assert_close(exact_growth_predict(&found, 320000), 16e6 + 25.6e6, 1e-6);
    FIND(found, doublings, 500 + pow(n, 1.585));
    assert_close(exact_growth_predict(&found, 320000), pow(320000, 1.585), 1e-3);
}

enum { PROBES, REHASHES, NEW_MAXIMA, RARE_KEYS, DEPTHS, SCANS, COUNTERS };

/* Puts random keys into a hash table that doubles, an unbalanced tree and an unsorted list. */
static void count_steps(double counts[COUNTERS], size_t size, struct random *random)
{
    struct node {
        size_t key, children[2];
    } *nodes = calloc(size, sizeof(*nodes));
    bool *slots = NULL;
    for (size_t i = 0, capacity = 0, largest = 0; i < size; i++) {
        const size_t key = nodes[i].key = random_below(random, 1 << 30);
        const bool grows = 4 * i >= 3 * capacity;
        if (grows) {
            free(slots);
            slots = calloc(capacity = capacity ? 2 * capacity : 8, sizeof(*slots));
            counts[REHASHES] += (double)i;
        }
        for (size_t j = grows ? 0 : i; j <= i; j++) {
            size_t slot = nodes[j].key % capacity;
            for (; slots[slot]; slot = (slot + 1) % capacity)
                counts[PROBES]++;
            slots[slot] = true;
        }
        counts[NEW_MAXIMA] += key > largest;
        largest = key > largest ? key : largest;
        counts[RARE_KEYS] += key % 200 == 0 ? 3 : 0;
        for (size_t at = 0; at != i;) {
            counts[DEPTHS]++;
            size_t *child = &nodes[at].children[key > nodes[at].key];
            at = *child ? *child : (*child = i);
        }
        counts[SCANS] += (double)random_below(random, i + 1);
    }
    free(slots);
    free(nodes);
}

TEST(rough_counts_are_superlinear_only_where_the_algorithm_is)
{
    struct random random = {1};
    size_t superlinear[COUNTERS] = {0};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        const struct range *range = &ranges[trial % (sizeof(ranges) / sizeof(*ranges))];
        double counts[SIZES_MAX][COUNTERS] = {0};
        for (size_t i = 0; i < range->count; i++)
            count_steps(counts[i], (size_t)range->sizes[i], &random);
        for (size_t counter = 0; counter < COUNTERS; counter++) {
            struct exact_growth found;
            FIND(found, *range, counts[at][counter] + 0 * n);
            superlinear[counter] += exact_growth_is_superlinear(&found);
        }
    }
    for (size_t counter = 0; counter < SCANS; counter++)
        assert_in_range(superlinear[counter], 0, TRIALS / 100);
    assert_in_range(superlinear[SCANS], TRIALS * 95 / 100, TRIALS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sum_is_classed_by_its_fastest_term),
        cmocka_unit_test(growth_between_or_beyond_the_classes_is_a_power),
        cmocka_unit_test(stairs_keep_the_class_of_their_slope),
        cmocka_unit_test(data_that_supports_no_class_gets_none),
        cmocka_unit_test(the_curve_predicts_larger_sizes),
        cmocka_unit_test(rough_counts_are_superlinear_only_where_the_algorithm_is),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
