/* Confirming that a line's cost grows faster than n log n. */
#include <math.h>
#include <stdlib.h>

#include "hunt/examine.h"
#include "hunt/shrink.h"
#include "util/text.h"

enum {
    STEPS_MAX = 48,
    SCREEN_FACTOR = 16, /* how far past the suspect's size it is first followed */
    EVENTS_MIN = 200,   /* a smaller count gives no slope worth going by */
    RISING_STEPS = 3,   /* an array that is doubled or tripled costs more in some steps only */
    WATCHED_SIZES = 6,
    ACQUITTED_SUSPICIONS = 128,
    PAST_LIMITS_SIZE = 14000, /* programs often allow 10,000 of a thing */
};

/* n log n has a slope of 1.1 at these sizes, and n log² n of 1.2. */
static const double SLOPE_MIN = 1.35;
static const double SPAN_MIN = 10;   /* of the lengths over which growth must show */
static const double STEP_FACTOR = 5; /* by which the cost may rise from one size to the next */
static const double EXAMPLE_BYTES = 1e6;
static const double LADDER_BYTES_MAX = 1 << 20, LADDER_RSS_MAX = 128e6;
static const double SHARE_MIN = 1.0 / 3; /* of the whole cost, at the largest size */
static const double MILDER_MAX = 16;     /* the factor by which shrinking may lessen the harm */
static const double FAR_COST_LIMIT = 12.5 * EXAMINE_COST_LIMIT;
static const double WATCHED_COST_MAX = 5e8;
/* By the clock, it must be this much worse than linear, and large enough to be no noise. */
static const double PLAIN_FACTOR = 1.7, PLAIN_NS_MIN = 5e6, PLAIN_RSS_MIN = 24e6;
static const double HOUR_NS = 3600e9;

/* Runs of one pattern at rising sizes. */
struct ladder {
    struct trial steps[STEPS_MAX];
    size_t count;
};

struct suspect {
    struct examiner *examiner;
    uint32_t counter;
    struct pattern pattern;
    struct ladder ladder;
    bool *is_growing; /* for each counter */
    double far_cost;  /* of the leap past the usual limits, or 0 */
    /* While it is shrunk. */
    struct trial pair[2];
    double least_slope;
    double density; /* the most that the counter ran for the square of the length; or NaN */
    bool ends_well;
};

static double net_count(const struct suspect *suspect, const struct trial *trial, uint32_t counter)
{
    return corpus_net_count(suspect->examiner->corpus, counter,
                            hits_count_of(&trial->hits, counter));
}

/* The exponent by the length of the input, or 0 if there is nothing to compare with. */
static double slope_between(const struct trial *small, const struct trial *large, double from,
                            double to)
{
    const double span = trial_length(large) / trial_length(small);
    return from > 0 && to > 0 && span > 1 ? log(to / from) / log(span) : 0;
}

static double counter_slope(const struct suspect *suspect, const struct trial *small,
                            const struct trial *large, uint32_t counter)
{
    return slope_between(small, large, net_count(suspect, small, counter),
                         net_count(suspect, large, counter));
}

/* Of the suspect's counter, in the step that ends `back` before the top. */
static double step_slope(const struct suspect *suspect, size_t back)
{
    const struct ladder *ladder = &suspect->ladder;
    if (ladder->count < back + 2)
        return 0;
    const struct trial *large = &ladder->steps[ladder->count - 1 - back];
    return counter_slope(suspect, large - 1, large, suspect->counter);
}

/* Sizes double, or rise less where the cost is steep, so that an exponential is not overshot. */
static int64_t next_size(const struct suspect *suspect)
{
    const struct trial *top = &suspect->ladder.steps[suspect->ladder.count - 1];
    const double slope = net_count(suspect, top, suspect->counter) < EVENTS_MIN
                             ? 1
                             : fmax(step_slope(suspect, 0), 1);
    const int64_t size = (int64_t)((double)top->size * fmin(2, pow(STEP_FACTOR, 1 / slope)));
    return size > top->size ? size : top->size + 1;
}

/* Goes on from the ladder's top, or from `first` if it is empty. A new crash ends it. */
static int climb(struct suspect *suspect, int64_t first, int64_t last, double cost_limit)
{
    struct ladder *ladder = &suspect->ladder;
    while (ladder->count < STEPS_MAX) {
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

static int still_grows(const struct pattern *pattern, void *context)
{
    struct suspect *suspect = context;
    struct trial *small = suspect->pair, *large = small + 1;
    small->pattern = large->pattern = pattern;
    const int result = pool_run(suspect->examiner->pool, suspect->pair, COUNT_OF(suspect->pair));
    if (result < 0)
        return result;
    const double count = net_count(suspect, large, suspect->counter);
    const double density = count / pow(trial_length(large), 2);
    if (small->is_over || large->is_over || count < (double)large->size ||
        (suspect->ends_well && (large->exit_code || large->signal)) ||
        density * MILDER_MAX < suspect->density ||
        counter_slope(suspect, small, large, suspect->counter) < suspect->least_slope)
        return 0;
    suspect->density = density > suspect->density ? density : suspect->density;
    return 1;
}

static void aim_pair(struct suspect *suspect, const struct trial *large)
{
    static const double steepest_square = 2.5;
    suspect->density = step_slope(suspect, 0) > steepest_square
                           ? NAN
                           : net_count(suspect, large, suspect->counter) / pow(large->bytes, 2);
    for (size_t i = 0; i < COUNT_OF(suspect->pair); i++)
        suspect->pair[i] = (struct trial){NULL, i ? large->size : large[-1].size,
                                          2 * large->cost_limit, .hits = suspect->pair[i].hits};
}

/*
 * A quadratic stays one, and so does an exponential. An input that the program accepts stays so,
 * and a harmful one stays about as harmful. Most is cut at the least size that shows the growth,
 * where runs are cheap.
 */
static int shrink_suspect(struct suspect *suspect)
{
    const struct trial *top = &suspect->ladder.steps[suspect->ladder.count - 1];
    size_t back = 0;
    suspect->least_slope = fmax(SLOPE_MIN, fmin(0.85 * step_slope(suspect, 0), 5));
    suspect->ends_well = !top->exit_code && !top->signal;
    while (step_slope(suspect, back + 1) >= suspect->least_slope)
        back++;
    struct pattern quick = {0};
    pattern_copy(&quick, &suspect->pattern);
    aim_pair(suspect, top - back);
    int result = back ? shrink(&quick, suspect->examiner->pool, still_grows, suspect) : 0;
    aim_pair(suspect, top);
    if (result == 0 && (result = still_grows(&quick, suspect)) > 0)
        pattern_copy(&suspect->pattern, &quick);
    pattern_free(&quick);
    return result < 0 ? result
                      : shrink(&suspect->pattern, suspect->examiner->pool, still_grows, suspect);
}

/* Marks the counters that grow in each of the last steps, and returns their cost at the top. */
static double mark_growing(bool *is_growing, const struct counted_program *program,
                           const struct trial *steps, size_t count)
{
    double cost = 0;
    memset(is_growing, 0, program->count * sizeof(*is_growing));
    const struct trial *top = &steps[count ? count - 1 : 0];
    /* Beside an exponential, a quadratic has another cause. */
    const double least =
        count > 1 ? fmax(SLOPE_MIN, slope_between(top - 1, top, top[-1].cost, top->cost) / 2) : 0;
    for (size_t i = 0; count > 1 && i < top->hits.count; i++) {
        const struct hit *hit = &top->hits.items[i];
        bool grows = hit->count >= (uint64_t)top->size;
        for (const struct trial *large = top; grows && large > steps && top - large < RISING_STEPS;
             large--)
            grows = slope_between(large - 1, large,
                                  (double)hits_count_of(&large[-1].hits, hit->counter),
                                  (double)hits_count_of(&large->hits, hit->counter)) >=
                    (large == top ? least : SLOPE_MIN);
        is_growing[hit->counter] = grows;
        cost += grows ? (double)hit->count * program->counters[hit->counter].weight : 0;
    }
    return cost;
}

static double mark_suspect(struct suspect *suspect)
{
    return mark_growing(suspect->is_growing, &suspect->examiner->pool->program,
                        suspect->ladder.steps, suspect->ladder.count);
}

static bool is_in_function(const struct counted_program *program, uint32_t counter,
                           const struct source_place *place)
{
    const struct counter *about = &program->counters[counter];
    return about->line &&
           text_equal(program->functions.list.items[about->function], place->function);
}

/* Two findings have one cause if the guilty function of either grows in both. */
static bool is_known(const struct suspect *suspect, const struct source_place *place)
{
    const struct findings *findings = suspect->examiner->findings;
    const struct counted_program *program = &suspect->examiner->pool->program;
    for (const struct finding *old = findings->items; old < findings->items + findings->count;
         old++) {
        if (old->growing.count && source_place_equal(&old->place, place))
            return true;
        for (size_t i = 0; i < old->growing.count; i++) {
            const uint32_t counter = old->growing.items[i];
            if (suspect->is_growing[counter] && (is_in_function(program, counter, place) ||
                                                 is_in_function(program, counter, &old->place)))
                return true;
        }
    }
    return false;
}

static void explain_growing(struct counter_list *out, const struct suspect *suspect)
{
    for (uint32_t i = 0; i < suspect->examiner->pool->program.count; i++) {
        suspect->examiner->corpus->records[i].is_explained |= suspect->is_growing[i];
        if (suspect->is_growing[i])
            *ARRAY_PUSH(out->items, out->count, out->capacity) = i;
    }
}

/* The largest step that is at most a tenth as long as the top, or NULL. */
static const struct trial *find_foot(const struct ladder *ladder)
{
    for (size_t i = ladder->count; i--;)
        if (trial_length(&ladder->steps[i]) * SPAN_MIN <=
            trial_length(&ladder->steps[ladder->count - 1]))
            return &ladder->steps[i];
    return NULL;
}

static bool is_bending(const struct suspect *suspect)
{
    static const double bend = 0.1;
    return step_slope(suspect, 0) < step_slope(suspect, 1) - bend;
}

/*
 * One run leaps past the usual limits, if it is affordable and well beyond the ladder. Returns 1 if
 * it did. It is too dear to be repeated on other builds, so it stays only if the growth bends.
 */
static int leap(struct suspect *suspect)
{
    struct ladder *ladder = &suspect->ladder;
    if (step_slope(suspect, 0) < SLOPE_MIN || ladder->count == STEPS_MAX || is_bending(suspect))
        return 0;
    struct trial *top = &ladder->steps[ladder->count - 1], *far = top + 1;
    const double factor = pow((double)PAST_LIMITS_SIZE / (double)top->size, step_slope(suspect, 0));
    if (factor < 2 || factor * top->cost > 2 * FAR_COST_LIMIT / STEP_FACTOR ||
        slope_between(top - 1, top, top[-1].cost, top->cost) < SLOPE_MIN ||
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

/* Cost that a limit in the program bounds begins to flatten, and is followed until it is flat. */
static int climb_to_top(struct suspect *suspect)
{
    struct ladder *ladder = &suspect->ladder;
    ladder->count = 0;
    int result = climb(suspect, 1, INT64_MAX, EXAMINE_COST_LIMIT / 4);
    if (result == 0 && (result = leap(suspect)) == 0)
        result = climb(suspect, 1, INT64_MAX, EXAMINE_COST_LIMIT);
    for (size_t count = 0; result >= 0 && count < ladder->count && is_bending(suspect) &&
                           step_slope(suspect, 0) >= SLOPE_MIN;) {
        count = ladder->count;
        result = climb(suspect, 1, 2 * ladder->steps[count - 1].size, FAR_COST_LIMIT);
    }
    return result < 0 ? result : 0;
}

static const char *name_class(double exponent)
{
    static const double gap = 0.3;
    return fabs(exponent - 2) < gap ? "quadratic" : fabs(exponent - 3) < gap ? "cubic" : "power";
}

static double growing_cost(const struct suspect *suspect, const struct trial *trial)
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

/* An exponential's slope rises with the length, and a power's settles. */
static void describe_time(struct finding *finding, const struct suspect *suspect)
{
    static const double steepest_power = 4.5, rise = 1.15;
    const struct trial *top = &suspect->ladder.steps[suspect->ladder.count - 1];
    const struct trial *half = top - 1;
    while (half > suspect->ladder.steps && 2 * half->size > top->size)
        half--;
    const double cost = growing_cost(suspect, top), before = growing_cost(suspect, top - 1);
    const double slope = slope_between(top - 1, top, before, cost);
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
        slope > rise * slope_between(half, top, growing_cost(suspect, half), cost)) {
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

/* Returns 1 if the plain build's time or memory grows as well. */
static int confirm_on_plain_build(struct finding *finding, const struct suspect *suspect)
{
    struct builds *builds = suspect->examiner->builds;
    const struct trial *top = &suspect->ladder.steps[suspect->ladder.count - 1];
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
        slope_between(&runs[RUN_BELOW], &runs[RUN_TOP], memory[RUN_BELOW] - memory[RUN_EMPTY],
                      memory[RUN_TOP] - memory[RUN_EMPTY]);
    finding->amount = times[RUN_TOP];
    describe_time(finding, suspect);
    if (slope < SLOPE_MIN || !outgrows_input(runs, memory, PLAIN_RSS_MIN))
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

/* The base has it if it costs nearly as much there, or if the same function grows as steeply. */
static int look_in_base(struct finding *finding, const struct suspect *suspect)
{
    static const double near_share = 0.25, far_share = 0.6, slope_gap = 0.5;
    const struct trial *top = &suspect->ladder.steps[suspect->ladder.count - 1];
    struct trial runs[] = {{top->pattern, top[-2].size, top->cost_limit},
                           {top->pattern, top[-1].size, top->cost_limit},
                           {top->pattern, top->size, top->cost_limit}};
    const struct trial *last = &runs[COUNT_OF(runs) - 1];
    struct pool *pool = NULL;
    int result = builds_find_pool(&pool, suspect->examiner->builds, BUILD_BASE);
    if (result == 0 && pool && (result = pool_run(pool, runs, COUNT_OF(runs))) == 0) {
        bool *is_growing = xcalloc(pool->program.count, sizeof(*is_growing));
        struct source_place place;
        const double cost = mark_growing(is_growing, &pool->program, runs, COUNT_OF(runs));
        counted_program_blame(&place, &pool->program, &last->hits, is_growing);
        const bool is_as_steep = slope_between(last - 1, last, last[-1].cost, last->cost) >
                                 slope_between(top - 1, top, top[-1].cost, top->cost) - slope_gap;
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

static void choose_watched_sizes(struct size_list *sizes, const struct ladder *ladder)
{
    size_t end = ladder->count;
    while (end > WATCHED_SIZES && ladder->steps[end - 1].cost > WATCHED_COST_MAX)
        end--;
    for (size_t i = end > WATCHED_SIZES ? end - WATCHED_SIZES : 0; i < end; i++)
        *ARRAY_PUSH(sizes->items, sizes->count, sizes->capacity) = ladder->steps[i].size;
}

/* Returns 1 if it holds. */
static int confirm(struct finding *finding, struct suspect *suspect)
{
    const struct counted_program *program = &suspect->examiner->pool->program;
    int result = climb_to_top(suspect);
    const struct trial *foot = find_foot(&suspect->ladder);
    if (result < 0 || !foot || step_slope(suspect, 0) < SLOPE_MIN)
        return result;
    const struct trial *top = &suspect->ladder.steps[suspect->ladder.count - 1];
    const double cost = mark_suspect(suspect);
    if (cost < SHARE_MIN * top->cost ||
        slope_between(foot, top, fmax(growing_cost(suspect, foot), 1), cost) < SLOPE_MIN)
        return 0;
    source_place_free(&finding->place);
    counted_program_blame(&finding->place, program, &top->hits, suspect->is_growing);
    finding->size = top->size;
    finding->least_size = foot->size;
    finding->bytes = top->bytes;
    finding->exit_code = top->exit_code;
    finding->signal = top->signal;
    choose_watched_sizes(&finding->watched_sizes, &suspect->ladder);
    if ((result = confirm_on_plain_build(finding, suspect)) <= 0)
        return result;
    /* Counts cannot tell which of a template's callers its cost is due to. */
    if ((result = look_in_base(finding, suspect)) == 0 &&
        !names_has(&program->files, finding->place.file))
        result = examine_callers(&finding->place, suspect->examiner, top);
    return result < 0 ? result : 1;
}

/* Follows the pattern a little further. Returns 1 if a counter that no finding explains grows on,
 * and makes the costliest such the suspect's. */
static int screen(struct suspect *suspect, int64_t size)
{
    const struct examiner *examiner = suspect->examiner;
    const struct counted_program *program = &examiner->pool->program;
    suspect->ladder.count = 0;
    const int64_t first = size >> RISING_STEPS ? size >> RISING_STEPS : 1;
    const int result =
        climb(suspect, first, size * SCREEN_FACTOR, 2 * STEP_FACTOR * examiner->cost_limit);
    if (result < 0 || mark_suspect(suspect) == 0)
        return result;
    const struct hits *hits = &suspect->ladder.steps[suspect->ladder.count - 1].hits;
    double most = 0;
    for (const struct hit *hit = hits->items; hit < hits->items + hits->count; hit++) {
        const double cost = (double)hit->count * program->counters[hit->counter].weight;
        if (suspect->is_growing[hit->counter] &&
            !examiner->corpus->records[hit->counter].is_explained && cost > most) {
            most = cost;
            suspect->counter = hit->counter;
        }
    }
    return most > 0;
}

/* A confirmation is dear, so what failed one is not soon suspected again. */
static void acquit(const struct suspect *suspect)
{
    for (size_t i = 0; i < suspect->examiner->pool->program.count; i++) {
        uint32_t *suspicions = &suspect->examiner->corpus->records[i].suspicions;
        if (suspect->is_growing[i] && *suspicions < ACQUITTED_SUSPICIONS)
            *suspicions = ACQUITTED_SUSPICIONS;
    }
}

static int follow(struct finding *finding, struct suspect *suspect, int64_t size)
{
    int result = screen(suspect, size);
    if (result <= 0 || (result = shrink_suspect(suspect)) < 0 ||
        (result = screen(suspect, size)) <= 0)
        return result;
    counted_program_blame(&finding->place, &suspect->examiner->pool->program,
                          &suspect->ladder.steps[suspect->ladder.count - 1].hits,
                          suspect->is_growing);
    if (!is_known(suspect, &finding->place) && (result = confirm(finding, suspect)) <= 0) {
        acquit(suspect);
        return result;
    }
    const bool is_new = !is_known(suspect, &finding->place);
    explain_growing(&finding->growing, suspect);
    return is_new;
}

int examine_growth(struct examiner *examiner, const struct trial *trial, uint32_t counter)
{
    struct suspect *suspect = xcalloc(1, sizeof(*suspect));
    struct finding finding = {0};
    struct findings *findings = examiner->findings;
    suspect->examiner = examiner;
    suspect->counter = counter;
    suspect->is_growing = xcalloc(examiner->pool->program.count, sizeof(bool));
    pattern_copy(&suspect->pattern, trial->pattern);
    const int result = follow(&finding, suspect, trial->size);
    pattern_copy(&finding.pattern, &suspect->pattern);
    if (result > 0)
        *ARRAY_PUSH(findings->items, findings->count, findings->capacity) = finding;
    else
        finding_free(&finding);
    trials_free(suspect->ladder.steps, STEPS_MAX);
    trials_free(suspect->pair, COUNT_OF(suspect->pair));
    pattern_free(&suspect->pattern);
    free(suspect->is_growing);
    free(suspect);
    return result < 0 ? result : 0;
}
