#include "stats/growth.h"

#include <math.h>

#include "stats/score.h"

/* Caches and clock speed alone move a constant cost by this factor over a range of sizes. */
static const double RISE_MIN = 1.15;
/* A slope always helps a little, so it must remove this share of the flat line's loss. */
static const double LOSS_REMOVED_MIN = 0.5;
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

static double handicapped_loss(const struct score *score)
{
    return score->loss * score->kind->handicap;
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

static bool clearly_grows(const struct score *best, const struct score *flat)
{
    return best->last >= RISE_MIN * best->first &&
           best->loss <= (1 - LOSS_REMOVED_MIN) * flat->loss;
}

static enum growth_doubt doubt_about(const struct score *winner, const struct bins *bins)
{
    if (bins->items[0].value > FALL_MAX * bins->items[bins->count - 1].value)
        return GROWTH_FALLING;
    /* An exponential cannot be measured over a wide span, and shows without one. */
    if (bins->to < GROWTH_SPAN_MIN * bins->from && winner->kind->form != MODEL_FORM_EXPONENTIAL)
        return GROWTH_NARROW_SPAN;
    /* A logarithm grows so slowly that its fixed part is usually the larger. */
    if (!is_flat(winner->kind) && winner->kind->term != MODEL_TERM_LOG &&
        winner->fixed > FIXED_SHARE_MAX * winner->last)
        return GROWTH_FIXED_COST;
    return GROWTH_NO_DOUBT;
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
                                   doubt_about(best, bins)};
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
