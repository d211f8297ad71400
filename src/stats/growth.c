#include "stats/growth.h"

#include <math.h>

#include "stats/score.h"
#include "stats/trend.h"

/*
 * Orders the growth classes by how well each explains some bins, and how little it must assume to
 * do so. A class may assume a fixed cost, a subtracted one, or one jump in the cost per step, and
 * pays for each. Costs are in units of log-likelihood: a lead of 1 is odds of e to 1.
 */

struct rank {
    struct score score; /* the class's cheapest explanation */
    double cost;
};

struct ranking {
    struct rank items[MODEL_KIND_COUNT]; /* cheapest first; of equals, the slower-growing */
    size_t count;
};

/* Each size has quirks of about this share, so a closer fit is luck. */
static const double RESIDUAL_MIN = 0.02;
/* Neighbouring bins share their errors, so more than this many add no evidence. */
static const double INDEPENDENT_BINS_MAX = 10;
/* For a curve that is all fixed cost at the smallest size, where no start-up explains it. */
static const double COST_OF_FIXED_START = 2;
/* The same at the largest size, where it imitates a search past a cache. */
static const double COST_OF_FIXED_END = 8;
/* Times the logarithm of the class's handicap. */
static const double COST_OF_HANDICAP = 1.5;
/* For the three numbers that a jump is free to choose. */
static const double COST_OF_JUMP = 2.5;
/* For the one number that a flat line does without. */
static const double COST_OF_SLOPE = 1;
/* A negative fixed cost is rare, and bends any class into the next. */
static const double COST_OF_OFFSET = 10;
/* A step that waits for main memory costs about this many that do not. */
static const double JUMP_MAX = 10;
/* A flat line must make its jump within this span of sizes: a longer climb is a logarithm. */
static const double FLAT_JUMP_SPAN_MAX = 4;
/* The sizes before a jump must span this much, to show that the cost per step was level. */
static const double SPAN_BEFORE_JUMP_MIN = 4;
/* Fewer items than this fit in the smallest cache, even at a cache line each. */
static const double CACHED_ITEMS = 500;

/* A curve with a jump has five free numbers, so it threads fewer bins whatever they hold. */
enum { JUMP_BINS_MIN = 6 };

/* The share of `value` that is fixed cost. 0 up to a logarithm, for which a large one is normal. */
static double ranking_fixed_share(const struct score *score, double value)
{
    const bool is_slow = score->kind->degree == 0 || score->kind->term == MODEL_TERM_LOG;
    return is_slow || score->fixed <= 0 ? 0 : fmin(score->fixed / value, 1);
}

/* The noise is unknown, so it is the ratio of two losses that tells, not their difference. */
static double cost_of_loss(double loss, const struct bins *bins)
{
    const double evidence = fmin((double)bins->count, INDEPENDENT_BINS_MAX);
    return evidence / 2 * log1p(loss / score_loss_at(bins, RESIDUAL_MIN));
}

static void keep_cheaper(struct rank *best, struct score score, const struct bins *bins)
{
    double cost = cost_of_loss(score.loss, bins) + COST_OF_HANDICAP * log(score.kind->handicap);
    if (bins->are_brief)
        cost += COST_OF_FIXED_START * ranking_fixed_share(&score, score.first) +
                COST_OF_FIXED_END * ranking_fixed_share(&score, score.last);
    /* Larger jumps are rarer, and among few bins a jump can stand in for a faster class. */
    if (score.jump.factor > 0)
        cost += COST_OF_JUMP + log(score.jump.factor) +
                fmax(INDEPENDENT_BINS_MAX - (double)bins->count, 0);
    if (score.kind->degree == 0)
        cost -= COST_OF_SLOPE;
    if (score.fixed < 0)
        cost += COST_OF_OFFSET;
    if (cost < best->cost)
        *best = (struct rank){score, cost};
}

/* A flat line must be seen to be flat again after its jump. */
static bool may_end_jump(const struct model_kind *kind, const struct bins *bins, size_t from,
                         size_t to)
{
    return kind->degree > 0
               ? to < bins->count
               : to + 1 < bins->count &&
                     bins->items[to].size <= FLAT_JUMP_SPAN_MAX * bins->items[from].size;
}

static void try_jumps(struct rank *best, const struct model_kind *kind, const struct bins *bins)
{
    for (size_t from = 1; from < bins->count && best->cost > COST_OF_JUMP; from++) {
        if (bins->items[from].size < fmax(CACHED_ITEMS, SPAN_BEFORE_JUMP_MIN * bins->items[0].size))
            continue;
        for (size_t to = from + 1; may_end_jump(kind, bins, from, to); to++) {
            const struct score score = score_with_jump(kind, bins, from, to);
            if (score.jump.factor <= JUMP_MAX)
                keep_cheaper(best, score, bins);
        }
    }
}

static struct rank rank_class(const struct model_kind *kind, const struct bins *bins)
{
    struct rank best = {.cost = INFINITY};
    keep_cheaper(&best, score_class(kind, bins), bins);
    if (kind->form == MODEL_FORM_SUM) {
        keep_cheaper(&best, score_with_offset(kind, bins), bins);
        if (bins->count >= JUMP_BINS_MIN)
            try_jumps(&best, kind, bins);
    }
    return best;
}

/* There must be three bins, all positive. Classes that cannot apply to the sizes are left out. */
static struct ranking ranking_make(const struct bins *bins, struct model_set candidates)
{
    struct ranking ranking = {0};
    for (const struct model_kind *kind = model_kinds; kind < model_kinds + MODEL_KIND_COUNT;
         kind++) {
        if (!kind->is_class || !model_set_has(candidates, kind))
            continue;
        const struct rank rank = rank_class(kind, bins);
        if (!isfinite(rank.cost))
            continue;
        size_t at = ranking.count++;
        for (; at > 0 && rank.cost < ranking.items[at - 1].cost; at--)
            ranking.items[at] = ranking.items[at - 1];
        ranking.items[at] = rank;
    }
    return ranking;
}

/* Noise alone moves a constant cost by this factor over a range of sizes. */
static const double RISE_MIN = 1.15;
/* Caches alone can raise a cost by this factor, so a smaller rise must fit a logarithm closely. */
static const double RISE_CLEAR = 1.5;
/* A slope always helps a little, so a class may keep only this share of the flat line's loss. */
static const double LOSS_KEPT_MAX = 0.5;
/* A logarithm fits closely if it keeps at most this share of the flat line's loss. */
static const double LOSS_KEPT_PLAINLY = 0.2;
/* Past this share of the largest value, little is left to tell the classes apart by. */
static const double FIXED_SHARE_MAX = 0.5;
/* A fall by this factor is more than warming up explains. */
static const double FALL_MAX = 2;
/* A busy machine makes smaller jumps than this, so they are not worth a note. */
static const double JUMP_NOTED_MIN = 1.5;
/* A class that is this far behind the winner is no rival, and its place says nothing. */
static const double RIVAL_LAG_MAX = 5;
/* No measurement stays this close to a curve, as a share of its rise: these are counts. */
static const double EXACT_ERROR_MAX = 1e-6;
/* Over a narrower span of sizes than this, not even an exponential shows. */
static const double EXPONENTIAL_SPAN_MIN = 1.2;

/* Timings that follow a sum this closely are a formula, even with a slight rise. */
static const double FORMULA_ERROR_MAX = 1e-5;
/* Counts that follow a formula need no wider span of sizes than this. */
static const double FORMULA_SPAN_MIN = 4;
/* Caches bend a class by up to this much in its exponent, so a power of timings must lie further.
 */
static const double CACHE_BEND_MAX = 0.42, POWER_GAP_BELOW = 0.25;
/* A cache bends a curve in one place, while a power keeps one slope within this error. */
static const double TIMED_POWER_ERROR_MAX = 0.04;

enum { TIMED_POWER_BINS_MIN = 5, UPPER_HALF_BINS_MIN = 10 };

/* Fewer sizes than this can lie on a slight curve by chance, when values come in whole pages. */
enum { EXACT_SLIGHT_SIZES_MIN = 5 };

static bool is_flat(const struct model_kind *kind)
{
    return kind->degree == 0;
}

static bool are_all_equal(const struct bins *bins)
{
    for (size_t i = 1; i < bins->count; i++)
        if (bins->items[i].value != bins->items[0].value)
            return false;
    return true;
}

/*
 * Relative error means nothing at zero, which is what a coarse clock reads at small sizes. Values
 * below zero have had something subtracted, which is first put back.
 */
static struct bins positive_tail(const struct bins *bins)
{
    const double offset = fmin(bins->items[0].value, 0);
    size_t start = bins->count;
    while (start > 0 && bins->items[start - 1].value > 0)
        start--;
    /* Below zero, only a steady rise is more than noise. */
    while (start > 0 && start < bins->count && bins->items[start - 1].value > offset &&
           bins->items[start - 1].value < bins->items[start].value)
        start--;
    struct bins tail = *bins;
    tail.count = bins->count - start;
    for (size_t i = 0; i < tail.count; i++)
        tail.items[i] =
            (struct bin){bins->items[start + i].size, bins->items[start + i].value - offset};
    return tail;
}

/* Whether the bins rise along a + b*f(n), with a of either sign. */
static bool fits_exactly(const struct model_kind *kind, const struct bins *bins)
{
    const struct bin *first = &bins->items[0];
    const struct bin *last = &bins->items[bins->count - 1];
    if (kind->form != MODEL_FORM_SUM || is_flat(kind) || last->value <= first->value ||
        (last->value < RISE_CLEAR * first->value && bins->count < EXACT_SLIGHT_SIZES_MIN))
        return false;
    double terms[BINS_MAX] = {0};
    for (size_t i = 0; i < bins->count; i++)
        terms[i] = pow(model_term_at(kind->term, bins->items[i].size), (double)kind->degree);
    for (size_t i = 1; i < bins->count; i++) {
        const double expected = (terms[i] - terms[0]) / (terms[bins->count - 1] - terms[0]);
        const double found = (bins->items[i].value - first->value) / (last->value - first->value);
        if (!(fabs(found - expected) <= EXACT_ERROR_MAX * expected))
            return false;
    }
    return true;
}

/* Or NULL. Over a tiny span every curve is a line, so a line is what it is called. */
static const struct rank *exact_class(const struct ranking *ranking, const struct bins *bins)
{
    const struct rank *exact = NULL;
    for (size_t i = 0; i < ranking->count; i++) {
        const struct model_kind *kind = ranking->items[i].score.kind;
        const bool is_line = kind->term == MODEL_TERM_SIZE && kind->degree == 1;
        if ((!exact || is_line) && fits_exactly(kind, bins))
            exact = &ranking->items[i];
    }
    return exact;
}

/* The best of the flat classes or of the growing ones, or NULL. */
static const struct rank *best_class(const struct ranking *ranking, bool flat)
{
    for (size_t i = 0; i < ranking->count; i++)
        if (is_flat(ranking->items[i].score.kind) == flat)
            return &ranking->items[i];
    return NULL;
}

static bool rises(const struct score *curve, const struct score *flat, double factor)
{
    return curve->last >= factor * curve->first && curve->loss <= LOSS_KEPT_MAX * flat->loss;
}

/* Values that come in whole pages or ticks repeat, and a few such stairs fit any slight curve. */
static bool is_staircase(const struct bins *bins)
{
    for (size_t i = 1; i < bins->count; i++)
        if (bins->items[i].value == bins->items[i - 1].value)
            return true;
    return false;
}

static bool clearly_grows(const struct score *curve, const struct score *flat,
                          const struct bins *bins)
{
    if (rises(curve, flat, RISE_CLEAR))
        return true;
    if (curve->kind->term != MODEL_TERM_LOG || is_staircase(bins))
        return false;
    const struct score plain = score_class(curve->kind, bins);
    return rises(&plain, flat, RISE_MIN) && plain.loss <= LOSS_KEPT_PLAINLY * flat->loss;
}

static const struct rank *choose_winner(const struct ranking *ranking, const struct bins *bins)
{
    const struct rank *best = &ranking->items[0];
    const struct rank *flat = best_class(ranking, true);
    if (!flat || flat == best)
        return best;
    const struct score line = score_class(flat->score.kind, bins);
    return clearly_grows(&best->score, &line, bins) ? best : flat;
}

/* Whether no ranked class grows faster than one of the two and slower than the other. */
static bool are_neighbours(const struct ranking *ranking, const struct model_kind *one,
                           const struct model_kind *other)
{
    for (size_t i = 0; i < ranking->count; i++) {
        const struct model_kind *kind = ranking->items[i].score.kind;
        if ((one < kind && kind < other) || (other < kind && kind < one))
            return false;
    }
    return true;
}

/* A close rival that rises, or else the better of the winner's neighbours. */
static const struct model_kind *choose_runner_up(const struct ranking *ranking,
                                                 const struct rank *winner)
{
    for (size_t i = 0; i < ranking->count; i++) {
        const struct rank *rank = &ranking->items[i];
        const bool is_rival = rank->cost <= winner->cost + RIVAL_LAG_MAX &&
                              rank->score.last >= RISE_MIN * rank->score.first;
        if (rank != winner &&
            (is_rival || are_neighbours(ranking, rank->score.kind, winner->score.kind)))
            return rank->score.kind;
    }
    return NULL;
}

static enum growth_doubt doubt_about(const struct score *winner, const struct ranking *ranking,
                                     const struct bins *bins)
{
    if (bins->items[0].value > FALL_MAX * bins->items[bins->count - 1].value)
        return GROWTH_FALLING;
    /* An exponential cannot be measured over a wide span, and shows without one. */
    const bool is_exponential = winner->kind->form == MODEL_FORM_EXPONENTIAL;
    if (bins->to < (is_exponential ? EXPONENTIAL_SPAN_MIN : GROWTH_SPAN_MIN) * bins->from)
        return GROWTH_NARROW_SPAN;
    const struct rank *growing = best_class(ranking, false);
    if (is_flat(winner->kind) && growing && winner->jump.factor < JUMP_NOTED_MIN) {
        const struct score line = score_class(winner->kind, bins);
        return rises(&growing->score, &line, RISE_MIN) ? GROWTH_SLIGHT_RISE : GROWTH_NO_DOUBT;
    }
    return ranking_fixed_share(winner, winner->last) > FIXED_SHARE_MAX ? GROWTH_FIXED_COST
                                                                       : GROWTH_NO_DOUBT;
}

static struct growth_verdict classify_positive(const struct bins *bins, struct model_set candidates)
{
    const struct ranking ranking = ranking_make(bins, candidates);
    if (!ranking.count)
        return (struct growth_verdict){.doubt = GROWTH_NO_CANDIDATE};
    const struct rank *exact = exact_class(&ranking, bins);
    const struct rank *winner = exact ? exact : choose_winner(&ranking, bins);
    const bool has_jump = !exact && winner->score.jump.factor >= JUMP_NOTED_MIN;
    return (struct growth_verdict){
        .winner = winner->score.kind,
        .runner_up = choose_runner_up(&ranking, winner),
        .doubt = doubt_about(&winner->score, &ranking, bins),
        .jump = has_jump ? winner->score.jump : (struct jump){0},
    };
}

static struct growth_verdict classify_as_timings(const struct bins *bins,
                                                 struct model_set candidates)
{
    if (bins->count < GROWTH_SIZES_MIN)
        return (struct growth_verdict){.doubt = GROWTH_FEW_SIZES};
    const struct bins positive = positive_tail(bins);
    if (positive.count >= GROWTH_SIZES_MIN)
        return classify_positive(&positive, candidates);
    for (const struct model_kind *kind = model_kinds; kind < model_kinds + MODEL_KIND_COUNT; kind++)
        if (is_flat(kind) && model_set_has(candidates, kind) && are_all_equal(bins))
            return (struct growth_verdict){.winner = kind};
    return (struct growth_verdict){.doubt = GROWTH_NOT_POSITIVE};
}

static struct exact_growth find_exact_growth(const struct bins *bins)
{
    double sizes[BINS_MAX] = {0}, values[BINS_MAX] = {0};
    for (size_t i = 0; i < bins->count; i++) {
        sizes[i] = bins->items[i].size;
        values[i] = bins->items[i].value;
    }
    const struct exact_growth whole = exact_growth_find(sizes, values, bins->count);
    if (whole.class_name || !bins->are_exact || bins->count < UPPER_HALF_BINS_MIN)
        return whole;
    /* The smallest sizes often take another path, such as a first allocation. */
    const size_t half = bins->count / 2;
    /* Where a run ends before a container's next doubling, the last bin lacks its dear call. */
    const size_t end = bins->count - (values[bins->count - 1] < values[bins->count - 2] / FALL_MAX);
    return exact_growth_find(sizes + half, values + half, end - half);
}

/* Whether timings show beyond doubt a power or a hidden term, which no single named class can. */
static bool overrules_timings(const struct exact_growth *exact, const struct bins *bins)
{
    const bool is_power = model_find(exact->class_name)->form == MODEL_FORM_POWER;
    if (!is_power && !exact_growth_is_superlinear(exact))
        return false;
    if (exact->error <= FORMULA_ERROR_MAX)
        return true;
    if (bins->count < TIMED_POWER_BINS_MIN ||
        bins->items[bins->count - 1].value < RISE_CLEAR * bins->items[0].value)
        return false;
    if (exact->error <= EXACT_GROWTH_ERROR_CLOSE / 2)
        return true;
    const double below = fmin(floor(exact->exponent), MODEL_DEGREE_MAX);
    return is_power && exact->error <= TIMED_POWER_ERROR_MAX &&
           bins->to >= GROWTH_SPAN_MIN * bins->from &&
           bins->items[bins->count - 1].value >= 2 * RISE_CLEAR * bins->items[0].value &&
           exact->exponent >= below + CACHE_BEND_MAX &&
           (below == MODEL_DEGREE_MAX || exact->exponent <= below + 1 - POWER_GAP_BELOW);
}

static double exponent_of(const struct model_kind *kind, const struct bins *bins)
{
    if (kind->form == MODEL_FORM_EXPONENTIAL) {
        const struct bins positive = positive_tail(bins);
        const struct trend_data data = trend_data_of(positive.items, positive.count);
        const struct trend trend = data.count ? trend_fit(kind, &data) : (struct trend){0};
        return trend.shape > 0 ? trend.shape * trend.size : NAN;
    }
    const double of_log = exact_growth_slope_of_log(bins->to);
    return kind->term == MODEL_TERM_SIZE ? (double)kind->degree
                                         : of_log + (kind->term == MODEL_TERM_SIZE_LOG);
}

struct growth_verdict growth_classify(const struct bins *bins, struct model_set candidates)
{
    struct growth_verdict timed = classify_as_timings(bins, candidates);
    timed.exponent = timed.winner ? exponent_of(timed.winner, bins) : NAN;
    if (bins->count < GROWTH_SIZES_MIN || bins->items[0].value < 0)
        return timed;
    const struct exact_growth exact = find_exact_growth(bins);
    const struct model_kind *kind = exact.class_name ? model_find(exact.class_name) : NULL;
    if (!kind && bins->are_exact && timed.winner && timed.doubt != GROWTH_FALLING)
        return (struct growth_verdict){.doubt = timed.doubt == GROWTH_NARROW_SPAN ? timed.doubt
                                                                                  : GROWTH_ERRATIC,
                                       .exponent = NAN};
    if (!kind || !model_set_has(candidates, kind) ||
        !(bins->are_exact || overrules_timings(&exact, bins)))
        return timed;
    const bool is_too_narrow = timed.doubt == GROWTH_NARROW_SPAN &&
                               !(bins->are_exact && exact.error <= EXACT_GROWTH_ERROR_CLOSE &&
                                 bins->to >= FORMULA_SPAN_MIN * bins->from);
    return (struct growth_verdict){
        .winner = kind,
        .runner_up = kind == timed.winner ? timed.runner_up : timed.winner,
        .doubt = is_too_narrow ? GROWTH_NARROW_SPAN : GROWTH_NO_DOUBT,
        .exponent = exact.exponent,
        .exact = exact,
    };
}
