/* Runs that do not end well: an overflow of the stack, another crash, or no end at all. */
#include <stdlib.h>

#include "hunt/examine.h"
#include "hunt/shrink.h"
#include "util/text.h"

enum { STACK_STEP_MIN = 16 << 10, DEEP_BYTES_MAX = 16 << 20, CRASHES_MAX = 32, WATCHED_SIZES = 4 };

struct crash {
    struct examiner *examiner;
    struct finding finding;
    struct trial runs[2]; /* the second is the one that shows the fault */
};

bool stack_has_grown(const struct trial *small, const struct trial *large)
{
    return !large->is_over && !small->is_over && !trial_has_overflowed(small) &&
           large->notes.stack_bytes >= (uint64_t)small->notes.stack_bytes + STACK_STEP_MIN;
}

/* One recursion or one endless loop has several lines, but hardly several functions. */
static bool is_known(const struct crash *crash)
{
    const struct findings *findings = crash->examiner->findings;
    const struct finding *own = &crash->finding;
    size_t crashes = 0;
    for (const struct finding *old = findings->items; old < findings->items + findings->count;
         old++) {
        crashes += !finding_is_fault_of_growth(old);
        if (old->kind == own->kind &&
            (own->kind == FINDING_CRASH ? source_place_equal(&old->place, &own->place)
                                        : text_equal(old->place.function, own->place.function)))
            return true;
    }
    return crashes >= CRASHES_MAX && !finding_is_fault_of_growth(own);
}

static int run(struct crash *crash, const struct pattern *pattern, int64_t size, double cost_limit)
{
    crash->runs[1] = (struct trial){pattern, size, cost_limit, .hits = crash->runs[1].hits};
    return pool_run(crash->examiner->pool, &crash->runs[1], 1);
}

/* Returns 1 if the latest run's fault shows in another build too. */
static int shows_in(const struct crash *crash, enum build_kind kind)
{
    const struct trial *own = &crash->runs[1];
    struct trial trial = {own->pattern, own->size, own->cost_limit};
    struct pool *pool = NULL;
    int result = builds_find_pool(&pool, crash->examiner->builds, kind);
    if (result == 0 && pool && (result = pool_run(pool, &trial, 1)) == 0)
        result = own->is_over ? trial.is_over : trial.signal != 0;
    trials_free(&trial, 1);
    return result;
}

/* Keeps the finding if `result` is 1, and frees the rest. */
static int conclude(struct crash *crash, int result)
{
    struct findings *findings = crash->examiner->findings;
    struct finding *finding = &crash->finding;
    if (result > 0 && (result = shows_in(crash, BUILD_BASE)) >= 0) {
        finding->is_in_base = result;
        finding->size = crash->runs[1].size;
        finding->bytes = crash->runs[1].bytes;
        finding->signal = crash->runs[1].signal;
        *ARRAY_PUSH(findings->items, findings->count, findings->capacity) = *finding;
    } else {
        finding_free(finding);
    }
    trials_free(crash->runs, COUNT_OF(crash->runs));
    return result < 0 ? result : 0;
}

static int still_deepens(const struct pattern *pattern, void *context)
{
    struct crash *crash = context;
    const int64_t size = crash->finding.least_size;
    for (size_t i = 0; i < COUNT_OF(crash->runs); i++)
        crash->runs[i] =
            (struct trial){pattern, i ? size : size / 2, 10 * crash->examiner->cost_limit,
                           .hits = crash->runs[i].hits};
    const int result = pool_run(crash->examiner->pool, crash->runs, COUNT_OF(crash->runs));
    return result < 0 ? result : stack_has_grown(&crash->runs[0], &crash->runs[1]);
}

/* Doubles the size for as long as the stack follows. Returns 1 if it overflows at a new place. */
static int overflow(struct crash *crash)
{
    struct finding *finding = &crash->finding;
    const struct trial *latest = &crash->runs[1];
    for (int64_t size = finding->least_size;
         pattern_bytes(&finding->pattern, size) <= DEEP_BYTES_MAX; size *= 2) {
        const struct trial before = {.notes = latest->notes};
        int result = run(crash, &finding->pattern, size, EXAMINE_COST_LIMIT);
        if (result < 0 || (size > finding->least_size && !stack_has_grown(&before, latest)))
            return result;
        if (trial_has_overflowed(latest)) {
            source_place_free(&finding->place);
            counted_program_place_crash(&finding->place, &crash->examiner->pool->program,
                                        &latest->notes);
            /* The recursion may lie in a library's templates. */
            if (!finding->place.line)
                result = examine_callers(&finding->place, crash->examiner, latest);
            return result < 0 ? result : !is_known(crash);
        }
    }
    return 0;
}

int examine_stack(struct examiner *examiner, const struct trial *trial)
{
    struct crash crash = {examiner, {FINDING_STACK, .least_size = trial->size}};
    struct finding *finding = &crash.finding;
    pattern_copy(&finding->pattern, trial->pattern);
    int result = overflow(&crash);
    if (result > 0 &&
        (result = shrink(&finding->pattern, examiner->pool, still_deepens, &crash)) == 0)
        result = overflow(&crash);
    if (result > 0)
        result = shows_in(&crash, BUILD_PLAIN);
    struct size_list *sizes = &finding->watched_sizes;
    for (size_t halvings = WATCHED_SIZES; halvings--;)
        *ARRAY_PUSH(sizes->items, sizes->count, sizes->capacity) = crash.runs[1].size >> halvings;
    return conclude(&crash, result);
}

static int still_crashes(const struct pattern *pattern, void *context)
{
    struct crash *crash = context;
    const int result = run(crash, pattern, crash->finding.size, 10 * crash->examiner->cost_limit);
    struct source_place place;
    counted_program_place_crash(&place, &crash->examiner->pool->program, &crash->runs[1].notes);
    const bool is_same = crash->runs[1].signal && source_place_equal(&place, &crash->finding.place);
    source_place_free(&place);
    return result < 0 ? result : is_same;
}

int examine_crash(struct examiner *examiner, const struct trial *trial)
{
    struct crash crash = {examiner, {FINDING_CRASH, .size = trial->size}};
    struct finding *finding = &crash.finding;
    counted_program_place_crash(&finding->place, &examiner->pool->program, &trial->notes);
    finding->kind = trial_has_overflowed(trial) ? FINDING_STACK : FINDING_CRASH;
    bool is_new = !is_known(&crash);
    finding->kind = FINDING_CRASH;
    is_new = is_new && !is_known(&crash);
    int result = 0;
    if (!is_new)
        return conclude(&crash, 0);
    pattern_copy(&finding->pattern, trial->pattern);
    for (finding->size = 1; finding->size < trial->size; finding->size *= 2)
        if ((result = still_crashes(&finding->pattern, &crash)) != 0)
            break;
    /* A recursion without end is a crash, and one as deep as the input says is a finding. */
    if (result >= 0 && finding->size > 1 && trial_has_overflowed(trial))
        return conclude(&crash,
                        examine_stack(examiner, &(struct trial){trial->pattern, finding->size}));
    if (result >= 0 &&
        (result = shrink(&finding->pattern, examiner->pool, still_crashes, &crash)) == 0)
        result = still_crashes(&finding->pattern, &crash);
    return conclude(&crash, result);
}

static int still_hangs(const struct pattern *pattern, void *context)
{
    struct crash *crash = context;
    const int result = run(crash, pattern, 1, crash->examiner->cost_limit);
    /* A run that waits takes a second each time, which is too long to shrink by. */
    return result < 0 ? result : crash->runs[1].cost > crash->runs[1].cost_limit;
}

int examine_hang(struct examiner *examiner, const struct pattern *pattern)
{
    struct crash crash = {examiner, {FINDING_HANG}};
    struct finding *finding = &crash.finding;
    const struct counted_program *program = &examiner->pool->program;
    bool *is_chosen = memset(xmalloc(program->count), true, program->count);
    pattern_copy(&finding->pattern, pattern);
    int result = still_hangs(pattern, &crash);
    if (result > 0) {
        counted_program_blame(&finding->place, program, &crash.runs[1].hits, is_chosen);
        result = !is_known(&crash);
    }
    if (result > 0 &&
        (result = shrink(&finding->pattern, examiner->pool, still_hangs, &crash)) == 0 &&
        (result = run(&crash, &finding->pattern, 1, EXAMINE_COST_LIMIT)) == 0)
        result = crash.runs[1].is_over;
    free(is_chosen);
    return conclude(&crash, result);
}
