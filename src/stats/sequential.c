#include "stats/sequential.h"

#include <math.h>

/* The chance of calling an unchanged program worse. The last look gets half of it. */
static const double FALSE_ALARM_RATE = 0.01;
/* The chance, at one look, of passing a change of MISSED_THRESHOLDS or more. */
static const double MISS_RATE = 0.004;
/* With 3%, "unchanged" rules out 4.5%. A change right at the threshold can go either way. */
static const double MISSED_THRESHOLDS = 1.5;

enum {
    FIRST_LOOK = 3,
    LOOKS = 18,       /* 3, 4, 6, 8, 12, 16 ... up to RATIO_PAIRS_MAX */
    STEADY_PAIRS = 8, /* fewer can agree by luck, unless they agree very closely */
};

bool sequential_is_look(size_t pairs)
{
    const size_t rest = pairs % 3 ? pairs : pairs / 3;
    return pairs >= FIRST_LOOK && (rest & (rest - 1)) == 0;
}

enum shift sequential_decide(const struct sequential_test *test, const double *logs, size_t count,
                             bool is_last)
{
    const double alpha = FALSE_ALARM_RATE / 2 / (double)test->rivals / (is_last ? 1 : LOOKS);
    const double threshold = 1 + test->threshold;
    /* An early stop favours estimates that overshoot, so it must clear half the threshold too. */
    const double clearance = is_last ? 1 : sqrt(threshold);
    const struct ratio strict = ratio_of_pairs(logs, count, alpha);
    if (strict.estimate > threshold && strict.low > clearance)
        return SHIFT_UP;
    if (strict.estimate < 1 / threshold && strict.high < 1 / clearance)
        return SHIFT_DOWN;

    const struct ratio loose = ratio_of_pairs(logs, count, MISS_RATE);
    const double bound = 1 + MISSED_THRESHOLDS * test->threshold;
    if (!(loose.high <= bound))
        return SHIFT_OPEN;
    if (is_last)
        return SHIFT_NONE;
    const bool is_steady =
        count >= STEADY_PAIRS || loose.high / loose.low <= 1 + test->threshold / 3;
    return is_steady && loose.estimate <= threshold && loose.low >= 1 / bound ? SHIFT_NONE
                                                                              : SHIFT_OPEN;
}
