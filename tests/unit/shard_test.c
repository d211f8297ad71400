#include "run/plan.h"
#include "unit.h"

enum { SHARDS = 12, COMMITS = 40 };

static void check_split(size_t shards, size_t jobs)
{
    size_t loads[SHARDS] = {0};
    unsigned homes[2 * SHARDS] = {0};
    for (size_t commit = 0; commit < COMMITS; commit++) {
        for (size_t job = 0; job < jobs; job++) {
            const size_t shard = shard_of(shards, job, jobs, commit);
            assert_true(shard < shards);
            loads[shard]++;
            homes[job] |= 1U << shard;
        }
        const size_t slack = (commit + 1) % shards ? 2 : 0;
        for (size_t i = 0; jobs < shards && i < shards * shards; i++)
            assert_true(loads[i / shards] <= loads[i % shards] + slack);
    }
    for (size_t job = 0; job < jobs; job++) {
        const size_t used = (size_t)__builtin_popcount(homes[job]);
        if (jobs >= shards)
            assert_int_equal(used, 1);
        else
            assert_true(used <= shards / jobs + (shards % jobs ? 2 : 0));
    }
}

static void loads_are_even_and_jobs_stay_together(void **state)
{
    (void)state;
    for (size_t shards = 1; shards <= SHARDS; shards++)
        for (size_t jobs = 1; jobs <= 2 * shards; jobs++)
            check_split(shards, jobs);
}

static void coarse_order_halves_and_misses_nothing(void **state)
{
    (void)state;
    static const size_t nine[] = {0, 8, 4, 2, 6, 1, 3, 5, 7};
    size_t order[COMMITS];
    shard_order_coarse_first(order, 9);
    assert_memory_equal(order, nine, sizeof(nine));
    for (size_t count = 0; count <= COMMITS; count++) {
        uint64_t seen = 0;
        shard_order_coarse_first(order, count);
        for (size_t i = 0; i < count; i++)
            seen |= UINT64_C(1) << order[i];
        assert_int_equal(seen, (UINT64_C(1) << count) - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_are_even_and_jobs_stay_together),
        cmocka_unit_test(coarse_order_halves_and_misses_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
