#include "run/noise.h"
#include "unit.h"

TEST(a_disk_is_judged_by_its_room)
{
    struct checkup checkup = {0};
    noise_judge_disk(&checkup, "/full", 0);
    noise_judge_disk(&checkup, "/low", 100 << 20);
    noise_judge_disk(&checkup, "/roomy", UINT64_C(5) << 30);
    assert_int_equal(checkup.items[0].level, CHECKUP_FAULT);
    assert_contains(checkup.items[0].text, "0 B is free in /full");
    assert_contains(checkup.items[0].cure, "perf gc");
    assert_int_equal(checkup.items[1].level, CHECKUP_NOTE);
    assert_int_equal(checkup.items[2].level, CHECKUP_OK);
    checkup_free(&checkup);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_disk_is_judged_by_its_room)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
