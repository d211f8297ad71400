#include "hunt/harm.h"

#include <math.h>
#include <stdlib.h>

#include "util/text.h"

static const double EXAMPLE_BYTES = 1e6;
/* By the clock, it must be this much worse than linear, and large enough to be no noise. */
static const double PLAIN_FACTOR = 1.7, PLAIN_NS_MIN = 5e6, PLAIN_RSS_MIN = 24e6;
static const double HOUR_NS = 3600e9;

static const char *name_class(double exponent)
{
    static const double gap = 0.3;
    return fabs(exponent - 2) < gap ? "quadratic" : fabs(exponent - 3) < gap ? "cubic" : "power";
}

/* An exponential's slope rises with the length, and a power's settles. */
static void describe_time(struct finding *finding, const struct suspect *suspect)
{
    static const double steepest_power = 4.5, rise = 1.15;
    const struct trial *top = suspect_top(suspect);
    const struct trial *half = top - 1;
    while (half > suspect->ladder.steps && 2 * half->size > top->size)
        half--;
    const double cost = suspect_growing_cost(suspect, top),
                 before = suspect_growing_cost(suspect, top - 1);
    const double slope = trials_slope(top - 1, top, before, cost);
    const double to_hour = log(HOUR_NS / finding->amount);
    const double share = cost / top->cost, scale = EXAMPLE_BYTES / top->bytes;
    finding->exponent = slope;
    finding->class_name = name_class(slope);
    finding->example_bytes = EXAMPLE_BYTES;
    finding->example_amount = finding->amount * (share * pow(scale, slope) + (1 - share) * scale);
    if (finding->example_amount > HOUR_NS) {
        finding->example_bytes = top->bytes * exp(to_hour / slope);
        finding->example_amount = HOUR_NS;
    }
    if (slope > steepest_power &&
        slope > rise * trials_slope(half, top, suspect_growing_cost(suspect, half), cost)) {
        finding->exponent = NAN;
        finding->class_name = "exponential";
        finding->example_bytes =
            ceil(top->bytes + to_hour * (top->bytes - top[-1].bytes) / log(cost / before));
        finding->example_amount = HOUR_NS;
    }
}

enum { RUN_EMPTY, RUN_FOOT, RUN_BELOW, RUN_TOP, RUN_USUAL, RUNS };

static bool outgrows_input(const struct trial runs[RUNS], const double amounts[RUNS], double least)
{
    const double top = amounts[RUN_TOP] - amounts[RUN_EMPTY],
                 foot = amounts[RUN_FOOT] - amounts[RUN_EMPTY];
    return top >= least + amounts[RUN_EMPTY] / 2 && top >= PLAIN_FACTOR * foot *
                                                               trial_length(&runs[RUN_TOP]) /
                                                               trial_length(&runs[RUN_FOOT]);
}

int harm_measure(struct finding *finding, const struct suspect *suspect)
{
    struct builds *builds = suspect->examiner->builds;
    const struct trial *top = suspect_top(suspect);
    const struct pattern *empty = suspect->examiner->empty.pattern;
    struct trial runs[RUNS] = {
        [RUN_EMPTY] = {empty, 0, top->cost_limit},
        [RUN_FOOT] = {top->pattern, finding->least_size, top->cost_limit},
        [RUN_BELOW] = {top->pattern, top[-1].size, top->cost_limit},
        [RUN_TOP] = {top->pattern, top->size, top->cost_limit},
        [RUN_USUAL] = {builds->samples.count ? builds->samples.items : empty}};
    struct pool *pool = NULL;
    int result = builds_find_pool(&pool, builds, BUILD_PLAIN);
    if (result < 0 || (result = pool_run(pool, runs, RUNS)) < 0)
        return result;
    double times[RUNS], memory[RUNS];
    for (size_t i = 0; i < RUNS; i++) {
        times[i] = (double)runs[i].usage.cpu_ns;
        memory[i] = (double)runs[i].usage.rss_bytes;
    }
    struct findings *findings = suspect->examiner->findings;
    findings->usual_bytes = runs[RUN_USUAL].is_over ? 0 : runs[RUN_USUAL].bytes;
    findings->usual_ns = times[RUN_USUAL];
    findings->usual_rss = memory[RUN_USUAL];
    const double slope =
        trials_slope(&runs[RUN_BELOW], &runs[RUN_TOP], memory[RUN_BELOW] - memory[RUN_EMPTY],
                     memory[RUN_TOP] - memory[RUN_EMPTY]);
    finding->amount = times[RUN_TOP];
    describe_time(finding, suspect);
    if (slope < SUSPECT_SLOPE_MIN || !outgrows_input(runs, memory, PLAIN_RSS_MIN))
        return outgrows_input(runs, times, PLAIN_NS_MIN);
    finding->kind = FINDING_MEMORY;
    finding->amount = finding->example_amount = memory[RUN_TOP];
    finding->example_bytes = top->bytes;
    if (!isnan(finding->exponent)) {
        finding->class_name = name_class(finding->exponent = slope);
        finding->example_amount *=
            pow((finding->example_bytes = EXAMPLE_BYTES) / top->bytes, slope);
    }
    return 1;
}

int harm_look_in_base(struct finding *finding, const struct suspect *suspect)
{
    static const double near_share = 0.25, far_share = 0.6, slope_gap = 0.5;
    const struct trial *top = suspect_top(suspect);
    struct trial runs[] = {{top->pattern, top[-2].size, top->cost_limit},
                           {top->pattern, top[-1].size, top->cost_limit},
                           {top->pattern, top->size, top->cost_limit}};
    const struct trial *last = &runs[COUNT_OF(runs) - 1];
    struct pool *pool = NULL;
    int result = builds_find_pool(&pool, suspect->examiner->builds, BUILD_BASE);
    if (result == 0 && pool && (result = pool_run(pool, runs, COUNT_OF(runs))) == 0) {
        bool *is_growing = xcalloc(pool->program.count, sizeof(*is_growing));
        struct source_place place;
        const double cost = trials_mark_growing(is_growing, &pool->program, runs, COUNT_OF(runs));
        counted_program_blame(&place, &pool->program, &last->hits, is_growing);
        const bool is_as_steep = trials_slope(last - 1, last, last[-1].cost, last->cost) >
                                 trials_slope(top - 1, top, top[-1].cost, top->cost) - slope_gap;
        finding->is_in_base = last->is_over || cost >= near_share * top->cost ||
                              (is_as_steep && text_equal(place.function, finding->place.function));
        source_place_free(&place);
        free(is_growing);
        /* The base may have had a limit that lies beyond the ladder. */
        if (finding->is_in_base && !last->is_over && suspect->far_cost > top->cost) {
            const double most = far_share * suspect->far_cost * cost / top->cost;
            *runs = (struct trial){top->pattern, PAST_LIMITS_SIZE, most, .hits = runs->hits};
            result = pool_run(pool, runs, 1);
            finding->is_in_base = runs->is_over;
        }
    }
    trials_free(runs, COUNT_OF(runs));
    return result;
}
