/* Confirming that a line's cost grows faster than n log n. */
#include <math.h>
#include <stdlib.h>

#include "hunt/harm.h"
#include "hunt/shrink.h"
#include "util/text.h"

enum {
    SCREEN_FACTOR = 16, /* how far past the suspect's size it is first followed */
    WATCHED_SIZES = 6,
    ACQUITTED_SUSPICIONS = 128,
};

static const double SHARE_MIN = 1.0 / 3; /* of the whole cost, at the largest size */
static const double MILDER_MAX = 16;     /* the factor by which shrinking may lessen the harm */
static const double WATCHED_COST_MAX = 5e8;

static int still_grows(const struct pattern *pattern, void *context)
{
    struct suspect *suspect = context;
    struct trial *small = suspect->pair, *large = small + 1;
    small->pattern = large->pattern = pattern;
    const int result = pool_run(suspect->examiner->pool, suspect->pair, COUNT_OF(suspect->pair));
    if (result < 0)
        return result;
    const double count = suspect_count(suspect, large, suspect->counter);
    const double density = count / pow(trial_length(large), 2);
    if (small->is_over || large->is_over || count < (double)large->size ||
        (suspect->ends_well && (large->exit_code || large->signal)) ||
        density * MILDER_MAX < suspect->density ||
        suspect_slope_between(suspect, small, large, suspect->counter) < suspect->least_slope)
        return 0;
    suspect->density = density > suspect->density ? density : suspect->density;
    return 1;
}

static void aim_pair(struct suspect *suspect, const struct trial *large)
{
    static const double steepest_square = 2.5;
    suspect->density = suspect_slope(suspect, 0) > steepest_square
                           ? NAN
                           : suspect_count(suspect, large, suspect->counter) / pow(large->bytes, 2);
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
    const struct trial *top = suspect_top(suspect);
    size_t back = 0;
    suspect->least_slope = fmax(SUSPECT_SLOPE_MIN, fmin(0.85 * suspect_slope(suspect, 0), 5));
    suspect->ends_well = !top->exit_code && !top->signal;
    while (suspect_slope(suspect, back + 1) >= suspect->least_slope)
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
    int result = suspect_climb_to_top(suspect);
    const struct trial *foot = suspect_find_foot(suspect);
    if (result < 0 || !foot || suspect_slope(suspect, 0) < SUSPECT_SLOPE_MIN)
        return result;
    const struct trial *top = suspect_top(suspect);
    const double cost = suspect_mark_growing(suspect);
    if (cost < SHARE_MIN * top->cost ||
        trials_slope(foot, top, fmax(suspect_growing_cost(suspect, foot), 1), cost) <
            SUSPECT_SLOPE_MIN)
        return 0;
    source_place_free(&finding->place);
    counted_program_blame(&finding->place, program, &top->hits, suspect->is_growing);
    finding->size = top->size;
    finding->least_size = foot->size;
    finding->bytes = top->bytes;
    finding->exit_code = top->exit_code;
    finding->signal = top->signal;
    choose_watched_sizes(&finding->watched_sizes, &suspect->ladder);
    if ((result = harm_measure(finding, suspect)) <= 0)
        return result;
    /* Counts cannot tell which of a template's callers its cost is due to. */
    if ((result = harm_look_in_base(finding, suspect)) == 0 &&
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
        suspect_climb(suspect, first, size * SCREEN_FACTOR, 2 * STEP_FACTOR * examiner->cost_limit);
    if (result < 0 || suspect_mark_growing(suspect) == 0)
        return result;
    const struct hits *hits = &suspect_top(suspect)->hits;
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
                          &suspect_top(suspect)->hits, suspect->is_growing);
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
    trials_free(suspect->ladder.steps, LADDER_STEPS_MAX);
    trials_free(suspect->pair, COUNT_OF(suspect->pair));
    pattern_free(&suspect->pattern);
    free(suspect->is_growing);
    free(suspect);
    return result < 0 ? result : 0;
}
