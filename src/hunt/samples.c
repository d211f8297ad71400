/* What counts cannot tell, and the clock and the stack can. */
#include <stdlib.h>

#include "hunt/examine.h"
#include "hunt/shrink.h"
#include "util/text.h"

enum { SAMPLES = 5, LOOKS_MAX = 3, LARGER = 4 };

/* No counted code is this slow for each instruction, and no noise is this long. */
static const double NS_FOR_EACH_INSTRUCTION = 5, UNCOUNTED_NS_MIN = 1e7;

struct slow_run {
    struct pool *pool;
    struct trial trial;
    double least_ns;
};

/* The clock steers these runs, so they do not count among those that a seed repeats. */
static int run_aside(struct pool *pool, struct trial *trials, size_t count)
{
    const int result = pool_run(pool, trials, count);
    pool->runs -= result < 0 ? 0 : count;
    return result;
}

int examine_callers(struct source_place *place, struct examiner *examiner,
                    const struct trial *trial)
{
    const bool has_overflowed = trial_has_overflowed(trial);
    const size_t count = has_overflowed ? 1 : SAMPLES;
    struct trial runs[SAMPLES];
    struct source_place places[SAMPLES] = {0};
    for (size_t i = 0; i < count; i++)
        runs[i] = (struct trial){trial->pattern, trial->size, trial->cost_limit,
                                 has_overflowed
                                     ? INT32_MAX
                                     : trial->usage.cpu_ns * (int64_t)(i + 2) / (2 * SAMPLES + 2)};
    const int result = run_aside(examiner->pool, runs, count);
    for (size_t i = 0, most = 0; i < count && !result; i++) {
        size_t votes = 0;
        runs[i].notes.stack_bytes = 0;
        counted_program_place_crash(&places[i], &examiner->pool->program, &runs[i].notes);
        for (size_t j = 0; j <= i && places[i].line; j++)
            votes += source_place_equal(&places[i], &places[j]);
        if (votes <= most)
            continue;
        most = votes;
        replace_string(&place->function, places[i].function);
        replace_string(&place->file, places[i].file);
        place->line = places[i].line;
    }
    for (size_t i = 0; i < count; i++)
        source_place_free(&places[i]);
    trials_free(runs, count);
    return result;
}

static double uncounted_ns(const struct trial *trial)
{
    return (double)trial->usage.cpu_ns - NS_FOR_EACH_INSTRUCTION * trial->cost;
}

static int is_still_slow(const struct pattern *pattern, void *context)
{
    struct slow_run *slow = context;
    slow->trial.pattern = pattern;
    const int result = run_aside(slow->pool, &slow->trial, 1);
    return result < 0 ? result : uncounted_ns(&slow->trial) >= slow->least_ns;
}

static int warn(struct examiner *examiner, const struct trial *trial)
{
    struct source_place place = {0};
    const int result = examine_callers(&place, examiner, trial);
    char *pattern = pattern_text(trial->pattern);
    char *where = place.line ? xformat(", called at %s:%u,", place.file, place.line) : xstrdup("");
    strlist_take(&examiner->findings->warnings,
                 xformat("the time of a library%s grows too fast for the input %s; its code is not "
                         "counted, so this cannot be confirmed",
                         where, pattern));
    examiner->uncounted_looks = LOOKS_MAX;
    source_place_free(&place);
    free(pattern);
    free(where);
    return result;
}

int examine_uncounted(struct examiner *examiner, const struct trial *small,
                      const struct trial *large)
{
    const double ns = uncounted_ns(large);
    if (examiner->uncounted_looks >= LOOKS_MAX || ns < UNCOUNTED_NS_MIN ||
        2 * large->usage.cpu_ns < 5 * small->usage.cpu_ns)
        return 0;
    examiner->uncounted_looks++;
    struct pattern pattern = {0};
    struct slow_run slow = {examiner->pool, {NULL, large->size, EXAMINE_COST_LIMIT / 10}, ns / 2};
    pattern_copy(&pattern, large->pattern);
    int result = is_still_slow(&pattern, &slow);
    if (result > 0 && (result = shrink(&pattern, examiner->pool, is_still_slow, &slow)) == 0 &&
        (result = is_still_slow(&pattern, &slow)) >= 0) {
        slow.least_ns = 2 * LARGER * (double)slow.trial.usage.cpu_ns;
        slow.trial.size *= LARGER;
        result = is_still_slow(&pattern, &slow);
        slow.trial.usage.cpu_ns /= LARGER; /* early samples do as well */
        if (result > 0)
            result = warn(examiner, &slow.trial);
    }
    trials_free(&slow.trial, 1);
    pattern_free(&pattern);
    return result;
}
