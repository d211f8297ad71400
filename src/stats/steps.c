#include "stats/steps.h"

#include <math.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/order.h"

/* Standard deviations of the logarithms. */
static const double EXACT_NOISE_MAX = 0.003, NOISE_MIN = 0.005, GUESSED_NOISE_MAX = 0.05;
/* In units of the noise, or for the penalty its square. */
static const double PENALTY = 12, STEP_NOISES = 2.5, STEP_ERRORS = 5.5, DRIFT_NOISES = 5,
                    STRAY_NOISES = 3.5;
/* Shares of a whole change: a step makes this much at once, a drift never does. */
static const double STEP_JUMP_MIN = 0.4, DRIFT_JUMP_MAX = 0.34;
/* How much further than the straight way a drift may wander. */
static const double DRIFT_DETOUR_MAX = 1.3;

enum {
    MEDIAN_RADIUS = 2,
    LEVEL_VALUES = 10, /* on each side of a step, that tell its levels */
    USUAL_VALUES = 2 * MEDIAN_RADIUS + 1,
    NOISE_VALUES = 8,    /* fewer say little about the noise */
    CANDIDATES_MAX = 32, /* PELT alone is quadratic where nothing changes */
    DRIFT_SPAN_MIN = 5,
};

struct signal {
    struct step_rules rules;
    const double *values;
    double *logs, *smooth;
    size_t count;
    double noise;
    bool is_exact;
};

/* Of at most LEVEL_VALUES. */
static double median_of(const double *values, size_t count)
{
    double sorted[LEVEL_VALUES] = {0};
    for (size_t i = 0; i < count; i++) {
        double moved = values[i];
        for (size_t j = 0; j < i; j++) { /* without branches, which noise would defeat */
            const double held = sorted[j];
            sorted[j] = held < moved ? held : moved;
            moved = held > moved ? held : moved;
        }
        sorted[i] = moved;
    }
    const double below = sorted[(count - 1) / 2];
    return count % 2 ? below : below + (sorted[count / 2] - below) / 2;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static double running_median(const double *values, size_t count, size_t at)
{
    const size_t radius = smaller(MEDIAN_RADIUS, smaller(at, count - 1 - at));
    return median_of(values + at - radius, 2 * radius + 1);
}

/* From the spread of the differences between neighbours, which steps and drift hardly touch. */
static double estimate_noise(const double *logs, size_t count)
{
    const double deviations_per_mad = 1.4826;
    double *moves = xcalloc(count, sizeof(*moves));
    for (size_t i = 1; i < count; i++)
        moves[i - 1] = logs[i] - logs[i - 1];
    const double usual = order_quantile(moves, count - 1, 0.5);
    for (size_t i = 0; i + 1 < count; i++)
        moves[i] = fabs(moves[i] - usual);
    const double noise = order_quantile(moves, count - 1, 0.5) * deviations_per_mad / M_SQRT2;
    free(moves);
    return count < NOISE_VALUES ? fmin(noise, GUESSED_NOISE_MAX) : noise;
}

/* A place where the last segment may start. */
struct candidate {
    size_t start;
    double before;       /* the least cost of all that precedes it */
    double mean, spread; /* of the segment so far; the spread is its sum of squared deviations */
};

static double cost_of(const struct candidate *candidate)
{
    return candidate->before + candidate->spread;
}

/* Drops those that cost `limit` or more, and the worst one if there is still no room. */
static size_t prune(struct candidate *candidates, size_t count, double limit)
{
    size_t kept = 0;
    size_t worst = 0;
    double worst_cost = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double cost = cost_of(&candidates[i]);
        if (cost >= limit)
            continue;
        if (kept < i)
            candidates[kept] = candidates[i];
        worst = cost > worst_cost ? kept : worst;
        worst_cost = cost > worst_cost ? cost : worst_cost;
        kept++;
    }
    if (kept == CANDIDATES_MAX)
        candidates[worst] = candidates[--kept];
    return kept;
}

/* PELT. `starts[end]` is where the last segment starts in the best split of the first `end`. */
static void split(size_t *starts, const struct signal *signal)
{
    const double penalty = PENALTY * signal->noise * signal->noise;
    struct candidate candidates[CANDIDATES_MAX] = {{0}};
    size_t count = 1;
    for (size_t end = 1; end <= signal->count; end++) {
        const double value = signal->smooth[end - 1];
        double least = INFINITY;
        for (struct candidate *each = candidates; each < candidates + count; each++) {
            const double gap = value - each->mean;
            each->mean += gap / (double)(end - each->start);
            each->spread += gap * (value - each->mean);
            if (cost_of(each) < least) {
                least = cost_of(each);
                starts[end] = each->start;
            }
        }
        count = prune(candidates, count, least + penalty);
        candidates[count++] = (struct candidate){.start = end, .before = least + penalty};
    }
}

/* Judges the change at `at`, between segments of these lengths. */
static void judge_step(struct step_marks *marks, const struct signal *signal, size_t at,
                       size_t before, size_t after)
{
    before = smaller(before, LEVEL_VALUES);
    after = smaller(after, LEVEL_VALUES);
    const double change =
        median_of(signal->logs + at, after) - median_of(signal->logs + at - before, before);
    const double jump = signal->smooth[at] - signal->smooth[at - 1];
    const double own_jump = signal->logs[at] - signal->logs[at - 1];
    const double error = signal->noise * sqrt(1 / (double)before + 1 / (double)after);
    const bool is_confirmed =
        signal->count >= NOISE_VALUES && smaller(before, after) > MEDIAN_RADIUS;
    const double least =
        fmax(log(is_confirmed ? signal->rules.confirmed_step : signal->rules.lone_step),
             fmax(STEP_NOISES * signal->noise, STEP_ERRORS * error));
    if (fabs(change) < least || fmin(jump / change, own_jump / change) < STEP_JUMP_MIN)
        return;
    marks[at].is_step = true;
    marks[at].step_ratio =
        median_of(signal->values + at, after) / median_of(signal->values + at - before, before);
}

/* Most stretches are flat, and this saves splitting them. It errs on the side of yes. */
static bool may_have_step(const struct signal *signal)
{
    const double least =
        0.99 * STEP_JUMP_MIN * fmax(log(signal->rules.confirmed_step), STEP_NOISES * signal->noise);
    for (size_t i = 1; i < signal->count; i++)
        if (fabs(signal->smooth[i] - signal->smooth[i - 1]) >= least)
            return true;
    return false;
}

static void find_noisy_steps(struct step_marks *marks, const struct signal *signal)
{
    if (!may_have_step(signal))
        return;
    size_t *starts = xcalloc(signal->count + 1, sizeof(*starts));
    split(starts, signal);
    for (size_t end = signal->count; starts[end]; end = starts[end]) {
        const size_t at = starts[end];
        judge_step(marks, signal, at, at - starts[at], end - at);
    }
    free(starts);
}

/* Each value is held against the ones before it, back to the latest step. */
static void find_strays(struct step_marks *marks, const struct signal *signal)
{
    const double least = fmax(log(signal->rules.confirmed_step), STRAY_NOISES * signal->noise);
    for (size_t start = 0, i = 1; i < signal->count; i++) {
        start = marks[i].is_step ? i : start;
        const size_t before = smaller(i - start, USUAL_VALUES);
        marks[i].is_stray =
            before && fabs(signal->logs[i] - signal->logs[i - 1]) >= least &&
            fabs(signal->logs[i] - median_of(signal->logs + i - before, before)) >= least;
    }
}

static void find_exact_steps(struct step_marks *marks, const struct signal *signal)
{
    for (size_t i = 1; i < signal->count; i++) {
        marks[i].is_step =
            fabs(signal->logs[i] - signal->logs[i - 1]) > log(signal->rules.exact_step);
        marks[i].step_ratio = marks[i].is_step ? signal->values[i] / signal->values[i - 1] : 0;
    }
}

struct drift {
    size_t start, end;
    double score; /* 0 for none */
};

/* Each value that a drift spans costs a little, so that it takes in no flat stretch. */
static struct drift best_drift_to(const struct step_marks *marks, const struct signal *signal,
                                  size_t end, double least)
{
    const double *smooth = signal->smooth;
    struct drift best = {0};
    double way = 0;
    double jump = 0;
    for (size_t span = 1; span <= smaller(end, STEPS_DRIFT_SPAN_MAX); span++) {
        const size_t start = end - span;
        if (marks[start + 1].is_step && !signal->is_exact)
            break;
        const double move = fabs(smooth[start + 1] - smooth[start]);
        const double change = fabs(smooth[end] - smooth[start]);
        const double score = change - least * (double)span / (STEPS_DRIFT_SPAN_MAX + 1);
        way += move;
        jump = move > jump ? move : jump;
        if (span >= DRIFT_SPAN_MIN && change >= least && jump <= DRIFT_JUMP_MAX * change &&
            way <= DRIFT_DETOUR_MAX * change && score > best.score)
            best = (struct drift){start, end, score};
    }
    return best;
}

static bool may_drift_to(const struct signal *signal, size_t end, double least)
{
    for (size_t span = DRIFT_SPAN_MIN; span <= smaller(end, STEPS_DRIFT_SPAN_MAX); span++)
        if (fabs(signal->smooth[end] - signal->smooth[end - span]) >= least)
            return true;
    return false;
}

/* Of drifts that overlap, the clearest is marked. */
static void find_drifts(struct step_marks *marks, const struct signal *signal)
{
    const double tie = 1e-3;
    const double least =
        signal->is_exact ? log(signal->rules.exact_drift)
                         : fmax(log(signal->rules.confirmed_step), DRIFT_NOISES * signal->noise);
    struct drift held = {0};
    for (size_t end = signal->count; end-- > 0;) {
        if (held.score > 0 && end == held.start) {
            marks[held.end].drift_span = (uint32_t)(held.end - held.start);
            const double *levels = signal->is_exact ? signal->logs : signal->smooth;
            marks[held.end].drift_ratio = exp(levels[held.end] - levels[end]);
            held = (struct drift){0};
        }
        if (!may_drift_to(signal, end, least))
            continue;
        const struct drift drift = best_drift_to(marks, signal, end, least);
        if (drift.score > held.score + tie)
            held = drift;
    }
}

bool steps_find(struct step_marks *marks, const double *values, size_t count,
                struct step_rules rules)
{
    for (size_t i = 0; i < count; i++)
        marks[i] = (struct step_marks){0};
    if (count < 2)
        return rules.is_exact;
    struct signal signal = {.rules = rules,
                            .values = values,
                            .logs = xcalloc(count, sizeof(double)),
                            .smooth = xcalloc(count, sizeof(double)),
                            .count = count};
    for (size_t i = 0; i < count; i++)
        signal.logs[i] = log(fmax(values[i], rules.floor));
    const double noise = estimate_noise(signal.logs, count);
    signal.is_exact = rules.is_exact && (count < NOISE_VALUES || noise <= EXACT_NOISE_MAX);
    signal.noise = fmax(noise, NOISE_MIN);
    for (size_t i = 0; i < count; i++)
        signal.smooth[i] = running_median(signal.logs, count, i);
    (signal.is_exact ? find_exact_steps : find_noisy_steps)(marks, &signal);
    if (!signal.is_exact)
        find_strays(marks, &signal);
    find_drifts(marks, &signal);
    free(signal.logs);
    free(signal.smooth);
    return signal.is_exact;
}

struct usual_level steps_usual_level(const double *values, size_t count, struct step_rules rules)
{
    /* Two values cannot outvote each other. */
    const size_t used = count > 2 ? smaller(count, USUAL_VALUES) : 1;
    double *logs = xcalloc(count, sizeof(*logs));
    for (size_t i = 0; i < count; i++)
        logs[i] = log(fmax(values[i], rules.floor));
    const double noise = count >= NOISE_VALUES ? estimate_noise(logs, count) : 0;
    free(logs);
    return (struct usual_level){median_of(values + count - used, used), exp(STRAY_NOISES * noise),
                                exp(STEP_ERRORS * noise)};
}
