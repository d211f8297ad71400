#include "hunt/suspect.h"

#include <math.h>
#include <string.h>

enum { EVENTS_MIN = 200 }; /* a smaller count gives no slope worth going by */

static const double SPAN_MIN = 10; /* of the lengths over which growth must show */
static const double LADDER_BYTES_MAX = 1 << 20, LADDER_RSS_MAX = 128e6;
static const double FAR_COST_LIMIT = 12.5 * EXAMINE_COST_LIMIT;

const struct trial *suspect_top(const struct suspect *suspect)
{
    return &suspect->ladder.steps[suspect->ladder.count - 1];
}

double trials_slope(const struct trial *small, const struct trial *large, double from, double to)
{
    const double span = trial_length(large) / trial_length(small);
    return from > 0 && to > 0 && span > 1 ? log(to / from) / log(span) : 0;
}

double trials_mark_growing(bool *is_growing, const struct counted_program *program,
                           const struct trial *steps, size_t count)
{
    double cost = 0;
    memset(is_growing, 0, program->count * sizeof(*is_growing));
    const struct trial *top = &steps[count ? count - 1 : 0];
    /* Beside an exponential, a quadratic has another cause. */
    const double least =
        count > 1 ? fmax(SUSPECT_SLOPE_MIN, trials_slope(top - 1, top, top[-1].cost, top->cost) / 2)
                  : 0;
    for (size_t i = 0; count > 1 && i < top->hits.count; i++) {
        const struct hit *hit = &top->hits.items[i];
        bool grows = hit->count >= (uint64_t)top->size;
        for (const struct trial *large = top; grows && large > steps && top - large < RISING_STEPS;
             large--)
            grows =
                trials_slope(large - 1, large, (double)hits_count_of(&large[-1].hits, hit->counter),
                             (double)hits_count_of(&large->hits, hit->counter)) >=
                (large == top ? least : SUSPECT_SLOPE_MIN);
        is_growing[hit->counter] = grows;
        cost += grows ? (double)hit->count * program->counters[hit->counter].weight : 0;
    }
    return cost;
}

double suspect_count(const struct suspect *suspect, const struct trial *trial, uint32_t counter)
{
    return corpus_net_count(suspect->examiner->corpus, counter,
                            hits_count_of(&trial->hits, counter));
}

double suspect_slope_between(const struct suspect *suspect, const struct trial *small,
                             const struct trial *large, uint32_t counter)
{
    return trials_slope(small, large, suspect_count(suspect, small, counter),
                        suspect_count(suspect, large, counter));
}

double suspect_slope(const struct suspect *suspect, size_t back)
{
    const struct ladder *ladder = &suspect->ladder;
    if (ladder->count < back + 2)
        return 0;
    const struct trial *large = &ladder->steps[ladder->count - 1 - back];
    return suspect_slope_between(suspect, large - 1, large, suspect->counter);
}

/* Sizes double, or rise less where the cost is steep, so that an exponential is not overshot. */
static int64_t next_size(const struct suspect *suspect)
{
    const struct trial *top = suspect_top(suspect);
    const double slope = suspect_count(suspect, top, suspect->counter) < EVENTS_MIN
                             ? 1
                             : fmax(suspect_slope(suspect, 0), 1);
    const int64_t size = (int64_t)((double)top->size * fmin(2, pow(STEP_FACTOR, 1 / slope)));
    return size > top->size ? size : top->size + 1;
}

int suspect_climb(struct suspect *suspect, int64_t first, int64_t last, double cost_limit)
{
    struct ladder *ladder = &suspect->ladder;
    while (ladder->count < LADDER_STEPS_MAX) {
        struct trial *step = &ladder->steps[ladder->count];
        const int64_t size = ladder->count ? next_size(suspect) : first;
        if (ladder->count && (size > last || step[-1].cost * STEP_FACTOR > cost_limit ||
                              (double)step[-1].usage.rss_bytes > LADDER_RSS_MAX ||
                              pattern_bytes(&suspect->pattern, size) > LADDER_BYTES_MAX))
            break;
        *step = (struct trial){&suspect->pattern, size, cost_limit, .hits = step->hits};
        const int result = pool_run(suspect->examiner->pool, step, 1);
        if (result < 0 || step->is_over || (step->signal && ladder->count && !step[-1].signal))
            return result;
        ladder->count++;
    }
    return 0;
}

static bool is_bending(const struct suspect *suspect)
{
    static const double bend = 0.1;
    return suspect_slope(suspect, 0) < suspect_slope(suspect, 1) - bend;
}

/*
 * One run leaps past the usual limits, if it is affordable and well beyond the ladder. Returns 1 if
 * it did. It is too dear to be repeated on other builds, so it stays only if the growth bends.
 */
static int leap(struct suspect *suspect)
{
    struct ladder *ladder = &suspect->ladder;
    if (suspect_slope(suspect, 0) < SUSPECT_SLOPE_MIN || ladder->count == LADDER_STEPS_MAX ||
        is_bending(suspect))
        return 0;
    struct trial *top = &ladder->steps[ladder->count - 1], *far = top + 1;
    const double factor =
        pow((double)PAST_LIMITS_SIZE / (double)top->size, suspect_slope(suspect, 0));
    if (factor < 2 || factor * top->cost > 2 * FAR_COST_LIMIT / STEP_FACTOR ||
        trials_slope(top - 1, top, top[-1].cost, top->cost) < SUSPECT_SLOPE_MIN ||
        top->usage.rss_bytes > 2 * top[-1].usage.rss_bytes)
        return 0;
    *far = (struct trial){&suspect->pattern, PAST_LIMITS_SIZE, FAR_COST_LIMIT, .hits = far->hits};
    const int result = pool_run(suspect->examiner->pool, far, 1);
    if (result < 0 || far->is_over || far->signal)
        return result;
    suspect->far_cost = far->cost;
    ladder->count++;
    ladder->count -= !is_bending(suspect);
    return 1;
}

int suspect_climb_to_top(struct suspect *suspect)
{
    struct ladder *ladder = &suspect->ladder;
    ladder->count = 0;
    int result = suspect_climb(suspect, 1, INT64_MAX, EXAMINE_COST_LIMIT / 4);
    if (result == 0 && (result = leap(suspect)) == 0)
        result = suspect_climb(suspect, 1, INT64_MAX, EXAMINE_COST_LIMIT);
    for (size_t count = 0; result >= 0 && count < ladder->count && is_bending(suspect) &&
                           suspect_slope(suspect, 0) >= SUSPECT_SLOPE_MIN;) {
        count = ladder->count;
        result = suspect_climb(suspect, 1, 2 * ladder->steps[count - 1].size, FAR_COST_LIMIT);
    }
    return result < 0 ? result : 0;
}

const struct trial *suspect_find_foot(const struct suspect *suspect)
{
    const struct ladder *ladder = &suspect->ladder;
    for (size_t i = ladder->count; i--;)
        if (trial_length(&ladder->steps[i]) * SPAN_MIN <=
            trial_length(&ladder->steps[ladder->count - 1]))
            return &ladder->steps[i];
    return NULL;
}

double suspect_mark_growing(struct suspect *suspect)
{
    return trials_mark_growing(suspect->is_growing, &suspect->examiner->pool->program,
                               suspect->ladder.steps, suspect->ladder.count);
}

double suspect_growing_cost(const struct suspect *suspect, const struct trial *trial)
{
    const struct counted_program *program = &suspect->examiner->pool->program;
    double cost = 0;
    for (const struct hit *hit = trial->hits.items; hit < trial->hits.items + trial->hits.count;
         hit++)
        if (suspect->is_growing[hit->counter])
            cost += corpus_net_count(suspect->examiner->corpus, hit->counter, hit->count) *
                    program->counters[hit->counter].weight;
    return cost;
}
