/* The line without noise, on histories whose pairings are made up as the hook would store them. */
#include "unit.h"

#include <math.h>
#include <stdio.h>

#include "timeline/timeline.h"
#include "util/random.h"

enum { COMMITS = 101, TIE_EVERY = 5 };

static const double PAIR_ERROR = 0.015, THRESHOLD = 0.03;

struct made_history {
    struct commit_summary summaries[COMMITS];
    struct timeline timeline;
    const struct timeline_point *points;
};

static bool add_pairing(struct series *series, size_t base, double truth, struct random *random,
                        bool is_tie)
{
    const double ratio = truth * (1 + PAIR_ERROR * (2 * random_unit(random) - 1));
    struct pairing pairing = {.verdict = policy_judge(&series->traits, ratio, THRESHOLD),
                              .ratio = ratio,
                              .low = ratio / (1 + PAIR_ERROR),
                              .high = ratio * (1 + PAIR_ERROR),
                              .threshold = THRESHOLD,
                              .is_tie = is_tie};
    snprintf(pairing.base, sizeof(pairing.base), "%040zu", base);
    series_add_pairing(series, &pairing);
    return policy_is_change(pairing.verdict);
}

/* Commits 40 to 59 are measured on a machine that is twice as slow. The line starts at `first`. */
static void make(struct made_history *out, double (*cost)(size_t), uint64_t seed, size_t first)
{
    struct random random = {seed};
    for (size_t anchor = 0, i = 0; i < COMMITS; i++) {
        struct profile profile = {.header.job = xstrdup("job")};
        struct series *series = profile_series(&profile, "job", "wall", "ns");
        series_add(series,
                   cost(i) * (i >= 40 && i < 60 ? 2 : 1) * (1 + 0.2 * random_unit(&random)));
        if (i && add_pairing(series, i - 1, cost(i) / cost(i - 1), &random, false))
            anchor = i;
        if (i > anchor && (i - anchor) % TIE_EVERY == 0 &&
            add_pairing(series, anchor, cost(i) / cost(anchor), &random, true))
            anchor = i;
        summary_make(&out->summaries[i], &profile, 1);
        snprintf(out->summaries[i].id, sizeof(out->summaries[i].id), "%040zu", i);
        profile_free(&profile);
    }
    timeline_build(&out->timeline, out->summaries + first, COMMITS - first);
    out->points = out->timeline.series->points;
}

static void unmake(struct made_history *history)
{
    timeline_free(&history->timeline);
    for (size_t i = 0; i < COMMITS; i++)
        summary_free(&history->summaries[i]);
}

static double flat(size_t commit)
{
    (void)commit;
    return 1e8;
}

static double creeping(size_t commit)
{
    return 1e8 * pow(1.01, fmin(fmax((double)commit - 70, 0), 10));
}

static double stepping(size_t commit)
{
    return commit < 50 ? 1e8 : 1.05e8;
}

static void unchanged_commits_leave_the_line_flat(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        struct made_history history;
        make(&history, flat, seed, 0);
        for (size_t i = 1; i < COMMITS; i++) {
            assert_true(history.points[i].level == history.points->level);
            assert_int_equal(history.points[i].change.kind, TIMELINE_PLAIN);
            assert_int_equal(history.points[i].change.verdict, VERDICT_UNCHANGED);
        }
        assert_in_range(history.points->level, 1e8, 1.2e8);
        unmake(&history);
    }
}

static void a_small_step_is_marked_at_its_commit_in_a_busy_stretch(void **state)
{
    (void)state;
    struct made_history history;
    make(&history, stepping, 1, 0);
    for (size_t i = 1; i < COMMITS; i++)
        assert_int_equal(history.points[i].change.kind, i == 50 ? TIMELINE_STEP : TIMELINE_PLAIN);
    assert_int_equal(history.points[50].change.evidence, EVIDENCE_PAIRED);
    assert_true(fabs(history.points[100].level / history.points->level - 1.05) < 0.02);
    unmake(&history);
}

static void small_changes_add_up_to_drift_even_if_the_base_is_out_of_sight(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 50; seed++) {
        const size_t first = seed % 2 ? 45 : 0;
        struct made_history history;
        make(&history, creeping, seed, first);
        size_t drifts = 0;
        for (size_t i = first + 1; i < COMMITS; i++) {
            const struct timeline_change *change = &history.points[i - first].change;
            assert_int_not_equal(change->kind, TIMELINE_STEP);
            if (change->kind != TIMELINE_DRIFT)
                continue;
            assert_int_equal(change->verdict, VERDICT_REGRESSION);
            assert_in_range(i, 75, 80);
            drifts++;
        }
        assert_int_equal(drifts, 2);
        assert_true(fabs(history.points[100 - first].level / history.points->level - 1.1) < 0.04);
        unmake(&history);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unchanged_commits_leave_the_line_flat),
        cmocka_unit_test(a_small_step_is_marked_at_its_commit_in_a_busy_stretch),
        cmocka_unit_test(small_changes_add_up_to_drift_even_if_the_base_is_out_of_sight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
