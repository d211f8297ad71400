/* The one policy for "worse", and the traits that it reads. */
#include "unit.h"

#include <math.h>

#include "policy/policy.h"
#include "profile/encoding.h"
#include "profile/inferred_traits.h"

static const struct traits timing = {NOISE_TIMING};
static const struct traits exact = {NOISE_NONE};
static const struct traits rate = {NOISE_TIMING, .higher_is_better = true};

static double threshold_of(const struct traits *traits, bool is_paired,
                           const struct gate_settings *gate)
{
    return policy_threshold(traits, policy_evidence(traits, is_paired), gate);
}

static void thresholds_follow_traits_and_evidence(void **state)
{
    (void)state;
    const struct traits memory = {NOISE_MEMORY};
    const struct traits function = TRAITS_FUNCTION_TIME;
    const struct gate_settings gate = {.threshold = 0.07};
    assert_true(threshold_of(&timing, true, NULL) == 0.03);
    assert_true(threshold_of(&timing, false, NULL) == 0.5);
    assert_true(threshold_of(&function, true, NULL) == 0.2);
    assert_true(threshold_of(&exact, false, NULL) == 0.01);
    assert_true(threshold_of(&exact, false, &gate) == 0.07);
    assert_true(threshold_of(&memory, false, &gate) == 0.05);
}

static void direction_and_severity_mind_which_way_is_better(void **state)
{
    (void)state;
    assert_int_equal(policy_judge(&timing, 2, 0.5), VERDICT_REGRESSION);
    assert_int_equal(policy_judge(&rate, 2, 0.5), VERDICT_IMPROVEMENT);
    assert_int_equal(policy_judge(&rate, 0.7, 0.5), VERDICT_UNCHANGED);
    assert_int_equal(policy_judge_stored(&rate, 0.5, 0, 1), VERDICT_UNCHANGED);
    assert_int_equal(policy_judge_stored(&rate, 0.5, 0, 2), VERDICT_REGRESSION);
    assert_true(policy_severity(&rate, 0.25, false) == 4);
    assert_true(policy_severity(&timing, 1.1, true) == POLICY_PLAIN_SEVERITY);
    assert_true(policy_weight(2, EVIDENCE_EXACT) > policy_weight(3.9, EVIDENCE_PAIRED));
    assert_true(policy_weight(2, EVIDENCE_EXACT) < policy_weight(4.1, EVIDENCE_PAIRED));
}

static void the_store_keeps_stated_traits_and_infers_the_rest(void **state)
{
    (void)state;
    const struct metric stated = {"rss",
                                  "count",
                                  {NOISE_TIMING, SCOPE_FILE, .is_always_judged = true,
                                   .threshold = 0.3, .floor = 7, .floor_metric = "a",
                                   .follows = "b"}};
    struct profile profile = {.header = {.job = xstrdup("job"), .collector = xstrdup("time")}};
    struct profile read;
    struct buffer blob = {0};
    series_add(profile_metric_series(&profile, "job", &stated), 1);
    series_add(profile_series(&profile, "job", "rss", "B"), 1);
    assert_ok(profile_encode(&blob, &profile, NULL));
    assert_ok(profile_decode(&read, blob.data, blob.length, NULL));
    const struct traits *kept = &read.series[0].traits;
    assert_true(kept->noise == NOISE_TIMING && kept->scope == SCOPE_FILE && kept->is_always_judged);
    assert_true(kept->threshold == 0.3 && kept->floor == 7);
    assert_string_equal(kept->floor_metric, "a");
    assert_string_equal(kept->follows, "b");
    assert_int_equal(read.series[1].traits.noise, NOISE_MEMORY);
    assert_true(read.series[1].traits.floor == TRAITS_MEMORY_FLOOR_BYTES);
    buffer_free(&blob);
    profile_free(&read);
    profile_free(&profile);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thresholds_follow_traits_and_evidence),
        cmocka_unit_test(direction_and_severity_mind_which_way_is_better),
        cmocka_unit_test(the_store_keeps_stated_traits_and_infers_the_rest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
