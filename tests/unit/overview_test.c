#include "unit.h"

#include <stdlib.h>

#include "verdict/overview.h"

TEST(times_of_only_some_cases_give_no_mean)
{
    static char job[] = "micro", count[] = "instructions", wall[] = "wall";
    struct change changes[7];
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        changes[i] = (struct change){.job = job,
                                     .collector = job,
                                     .metric = i < 4 ? count : wall,
                                     .ratio = i ? 1 : 16,
                                     .traits.noise = i < 4 ? NOISE_NONE : NOISE_TIMING};
    struct suite_list suites;
    overview_list_suites(&suites, &(struct comparison){.changes = changes, .change_count = 7});
    assert_int_equal(suites.count, 1);
    assert_close(suites.items[0].ratio, 2, 1e-9);
    free(suites.items);
    overview_list_suites(&suites, &(struct comparison){.changes = changes + 1, .change_count = 6});
    assert_int_equal(suites.count, 2);
    free(suites.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(times_of_only_some_cases_give_no_mean)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
