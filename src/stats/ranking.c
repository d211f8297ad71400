#include "stats/ranking.h"

#include <math.h>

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

double ranking_fixed_share(const struct score *score, double value)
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

struct ranking ranking_make(const struct bins *bins, struct model_set candidates)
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
