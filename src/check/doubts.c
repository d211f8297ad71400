#include "check/doubts.h"

#include <math.h>
#include <stdlib.h>

#include "check/words.h"
#include "util/number.h"
#include "util/text.h"

/* The chance that any of the undecided series leans as far by luck alone. */
static const double LEANING_CHANCE = 0.05;
/* What "unchanged" rules out, as in stats/sequential.c. */
static const double RULED_OUT_THRESHOLDS = 1.5;
/* Half the width of a 95% interval, in standard errors. */
static const double INTERVAL_ERRORS = 1.96;

enum { NAMED_MAX = 3 };

/* Load raises the floor of CPU time, which is then "unchanged" without having shown much. */
static bool rests_on_floor(const struct change *change)
{
    const double worst = change->traits.higher_is_better ? 1 / change->low : change->high;
    return change->verdict == VERDICT_UNCHANGED && change->evidence == EVIDENCE_PAIRED &&
           (change->is_slight || worst > 1 + RULED_OUT_THRESHOLDS * change->threshold);
}

/* A count of instructions is the best witness, if there is one. */
static const struct change *find_witness(const struct comparison *comparison, const char *job)
{
    const struct change *found = NULL;
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (change->verdict == VERDICT_UNKNOWN || isnan(change->threshold) ||
            rests_on_floor(change) || !text_equal(change->job, job))
            continue;
        if (text_equal(change->metric, "instructions"))
            return change;
        found = !found && change->traits.noise == NOISE_TIMING ? change : found;
    }
    return found;
}

bool doubts_lack_evidence(const struct comparison *comparison, const char *job)
{
    for (size_t i = 0; i < comparison->change_count; i++)
        if (comparison->changes[i].verdict == VERDICT_UNKNOWN &&
            text_equal(comparison->changes[i].job, job))
            return !find_witness(comparison, job);
    return false;
}

static bool leans_worse(const struct change *change, size_t undecided)
{
    const double excess = log(change_severity(change) / (1 + change->threshold));
    const double error = log(change->high / change->low) / 2 / INTERVAL_ERRORS;
    if (excess <= 0)
        return false;
    return !(error > 0) || change_severity(change) >= POLICY_PLAIN_SEVERITY ||
           excess / error > sqrt(2 * log((double)undecided / LEANING_CHANCE));
}

/* From the first excused series of a job on. */
static void tell_of_job(struct comparison *comparison, size_t first)
{
    const char *job = comparison->changes[first].job;
    const struct change *witness = find_witness(comparison, job);
    struct buffer open = {0};
    size_t count = 0;
    for (size_t i = first; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (!change->is_excused || !text_equal(change->job, job) || count++ >= NAMED_MAX)
            continue;
        char *subject = verdict_subject(change);
        char *amount = verdict_amount(change);
        buffer_printf(&open, "%s%s, at %s", open.length ? "; " : "", subject, amount);
        free(amount);
        free(subject);
    }
    if (count > NAMED_MAX)
        buffer_printf(&open, "; and %zu more", count - NAMED_MAX);
    char *subject = verdict_subject(witness);
    comparison_warn(comparison, "%s was decided (%s), but noise hid the answer for %s", subject,
                    witness->accepted ? "accepted" : verdict_name(witness->verdict),
                    buffer_text(&open));
    free(subject);
    buffer_free(&open);
}

void doubts_weigh(struct comparison *comparison)
{
    size_t undecided = 0;
    for (size_t i = 0; i < comparison->change_count; i++)
        undecided += comparison->changes[i].verdict == VERDICT_UNKNOWN;
    for (size_t i = 0; i < comparison->change_count; i++) {
        struct change *change = &comparison->changes[i];
        change->is_excused = change->verdict == VERDICT_UNKNOWN &&
                             !leans_worse(change, undecided) &&
                             find_witness(comparison, change->job);
    }
    struct names told = {0};
    for (size_t i = 0; i < comparison->change_count; i++) {
        const struct change *change = &comparison->changes[i];
        if (!change->is_excused || names_has(&told, change->job))
            continue;
        names_intern(&told, change->job);
        tell_of_job(comparison, i);
    }
    names_free(&told);
}
