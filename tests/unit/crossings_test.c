#include <math.h>
#include <stdlib.h>

#include "unit.h"
#include "util/random.h"
#include "views/absolute/crossings.h"

enum { DRAWS = 300 };

struct design {
    size_t sizes, repeats;
    double noise;  /* the standard deviation of a sample's logarithm */
    double offset; /* of the second series' sizes, in steps */
};

static double draw_normal(struct random *random)
{
    double sum = -6;
    for (size_t i = 0; i < 12; i++)
        sum += random_unit(random);
    return sum;
}

/* The second series goes from 1/`swing` of the first to `swing` times it; they meet at size 1000.
 */
static struct crossings draw_pair(struct random *random, struct design design, double swing)
{
    struct series series[2] = {0};
    struct series_group group = {.count = 2};
    for (size_t side = 0; side < 2; side++) {
        for (size_t i = 0; i < design.sizes; i++) {
            const double step = (double)i + (side ? design.offset : 0);
            const double place = 2 * step / (double)(design.sizes - 1) - 1;
            const double size = 1000 * pow(10, place);
            for (size_t j = 0; j < design.repeats; j++)
                series_add_sized(&series[side], size,
                                 size * pow(side ? swing : 1, place) *
                                     exp(design.noise * draw_normal(random)));
        }
        group.items[side] =
            (struct group_member){.series = &series[side], .levels = levels_of(&series[side])};
        levels_thin(&group.items[side].levels);
    }
    struct crossings crossings;
    crossings_find(&crossings, &group, &(struct plot){{{SCALE_LOG}}, {{SCALE_LOG}}});
    for (size_t side = 0; side < 2; side++) {
        free(group.items[side].levels.items);
        series_free(&series[side]);
    }
    return crossings;
}

static const struct design designs[] = {
    {5, 10, 0.2}, {8, 5, 0.05}, {8, 5, 0.2},       {12, 3, 0.2},       {20, 10, 0.4}, {60, 5, 0.4},
    {20, 1, 0.1}, {60, 1, 0.2}, {20, 5, 0.2, 0.5}, {30, 1, 0.15, 0.5}, {300, 1, 0.3}, {3, 5, 0.1},
};

TEST(two_draws_of_one_series_do_not_cross)
{
    struct random random = {1};
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        size_t found = 0;
        for (size_t j = 0; j < DRAWS; j++)
            found += draw_pair(&random, designs[i], 1).count;
        /* Single samples give no spread to go by, so chance wins now and then. */
        assert_in_range(found, 0, designs[i].repeats > 1 ? 1 : DRAWS / 100);
    }
}

TEST(noisy_series_that_swap_places_cross_once)
{
    struct random random = {2};
    for (size_t i = 0; i < COUNT_OF(designs); i++) {
        size_t found = 0;
        for (size_t j = 0; j < DRAWS; j++) {
            const struct crossings crossings = draw_pair(&random, designs[i], 2);
            const struct crossing *first = crossings.items;
            found += crossings.count == 1 && first->before == 1 && first->size > 300 &&
                     first->size < 3000;
        }
        assert_in_range(found, DRAWS * 85 / 100, DRAWS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(two_draws_of_one_series_do_not_cross),
        cmocka_unit_test(noisy_series_that_swap_places_cross_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
