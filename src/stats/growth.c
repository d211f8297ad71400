#include "stats/growth.h"

#include <math.h>

#include "stats/score.h"

/* Noise alone moves a constant cost by this factor over a range of sizes. */
static const double RISE_MIN = 1.15;
/* A cache moves it by this one, so a smaller rise is a class only if it is plainly a logarithm. */
static const double RISE_CLEAR = 1.5;
/* A slope always helps a little, so a class may keep only this share of the flat line's loss. */
static const double LOSS_KEPT_MAX = 0.5;
/* What "plainly" means above. */
static const double LOSS_KEPT_PLAINLY = 0.2;
/*
 * A large fixed cost under a small slope imitates a logarithm whose last sizes miss the cache. So
 * a curve that is one quarter fixed cost at the largest size must fit twice as well.
 */
static const double FIXED_SHARE_HANDICAP = 4;
/* Past this share of the largest value, little is left to tell the classes apart by. */
static const double FIXED_SHARE_MAX = 0.5;
/* A fall by this factor is more than warming up explains. */
static const double FALL_MAX = 2;

struct ranking {
    struct score scores[MODEL_KIND_COUNT]; /* best first */
    size_t count;
};

static bool is_flat(const struct model_kind *kind)
{
    return kind->degree == 0;
}

static bool is_logarithm(const struct model_kind *kind)
{
    return kind->term == MODEL_TERM_LOG;
}

static const struct model_kind *flat_candidate(struct model_set candidates)
{
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
        if (is_flat(&model_kinds[i]) && model_set_has(candidates, &model_kinds[i]))
            return &model_kinds[i];
    return NULL;
}

static bool are_all_equal(const struct bins *bins)
{
    for (size_t i = 1; i < bins->count; i++)
        if (bins->items[i].value != bins->items[0].value)
            return false;
    return true;
}

/* Relative error means nothing at zero, which is what a coarse clock reads at small sizes. */
static struct bins positive_tail(const struct bins *bins)
{
    size_t start = bins->count;
    while (start > 0 && bins->items[start - 1].value > 0)
        start--;
    struct bins tail = *bins;
    tail.count = bins->count - start;
    memcpy(tail.items, bins->items + start, tail.count * sizeof(*tail.items));
    return tail;
}

/* A logarithm grows so slowly that a large fixed part is normal, and does not count. */
static double fixed_share(const struct score *score)
{
    return is_flat(score->kind) || is_logarithm(score->kind) ? 0 : score->fixed / score->last;
}

static double handicapped_loss(const struct score *score)
{
    return score->loss * score->kind->handicap * (1 + FIXED_SHARE_HANDICAP * fixed_share(score));
}

/* Ranks the growing classes. Of two equals, the slower-growing comes first. */
static struct ranking rank_classes(const struct bins *bins, struct model_set candidates)
{
    struct ranking ranking = {0};
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++) {
        const struct model_kind *kind = &model_kinds[i];
        if (!kind->is_class || is_flat(kind) || !model_set_has(candidates, kind))
            continue;
        const struct score score = score_class(kind, bins);
        if (!isfinite(score.loss))
            continue;
        size_t at = ranking.count++;
        for (; at > 0 && handicapped_loss(&score) < handicapped_loss(&ranking.scores[at - 1]); at--)
            ranking.scores[at] = ranking.scores[at - 1];
        ranking.scores[at] = score;
    }
    return ranking;
}

static bool rises(const struct score *curve, const struct score *flat)
{
    return curve->last >= RISE_MIN * curve->first && curve->loss <= LOSS_KEPT_MAX * flat->loss;
}

static bool clearly_grows(const struct score *curve, const struct score *flat)
{
    if (!rises(curve, flat))
        return false;
    return curve->last >= RISE_CLEAR * curve->first ||
           (is_logarithm(curve->kind) && curve->loss <= LOSS_KEPT_PLAINLY * flat->loss);
}

static enum growth_doubt doubt_about(const struct score *winner, const struct score *runner_up,
                                     const struct bins *bins)
{
    if (bins->items[0].value > FALL_MAX * bins->items[bins->count - 1].value)
        return GROWTH_FALLING;
    /* An exponential cannot be measured over a wide span, and shows without one. */
    if (bins->to < GROWTH_SPAN_MIN * bins->from && winner->kind->form != MODEL_FORM_EXPONENTIAL)
        return GROWTH_NARROW_SPAN;
    if (is_flat(winner->kind) && runner_up && rises(runner_up, winner))
        return GROWTH_SLIGHT_RISE;
    return fixed_share(winner) > FIXED_SHARE_MAX ? GROWTH_FIXED_COST : GROWTH_NO_DOUBT;
}

static struct growth_verdict classify_positive(const struct bins *bins, struct model_set candidates)
{
    const struct ranking ranking = rank_classes(bins, candidates);
    const struct score *best = ranking.count > 0 ? &ranking.scores[0] : NULL;
    const struct score *second = ranking.count > 1 ? &ranking.scores[1] : NULL;

    const struct model_kind *flat_kind = flat_candidate(candidates);
    struct score flat;
    if (flat_kind) {
        flat = score_class(flat_kind, bins);
        if (!best || !clearly_grows(best, &flat)) {
            second = best;
            best = &flat;
        } else if (!second || !clearly_grows(second, &flat)) {
            second = &flat;
        }
    }
    if (!best)
        return (struct growth_verdict){.doubt = GROWTH_NO_CANDIDATE};
    return (struct growth_verdict){best->kind, second ? second->kind : NULL,
                                   doubt_about(best, second, bins)};
}

struct growth_verdict growth_classify(const struct bins *bins, struct model_set candidates)
{
    if (bins->count < GROWTH_SIZES_MIN)
        return (struct growth_verdict){.doubt = GROWTH_FEW_SIZES};
    const struct bins positive = positive_tail(bins);
    if (positive.count >= GROWTH_SIZES_MIN)
        return classify_positive(&positive, candidates);
    if (are_all_equal(bins) && flat_candidate(candidates))
        return (struct growth_verdict){.winner = flat_candidate(candidates)};
    return (struct growth_verdict){.doubt = GROWTH_NOT_POSITIVE};
}
