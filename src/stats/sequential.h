/*
 * Decides, as pairs of runs come in, whether the new side is higher, lower or the same, and stops
 * as soon as that is clear. Looking again and again would raise the rate of false alarms, so there
 * are few looks, and the allowed rate is shared out among them and among all series tested.
 */
#ifndef PERF_STATS_SEQUENTIAL_H
#define PERF_STATS_SEQUENTIAL_H

#include <stdbool.h>

#include "stats/ratio.h"

enum shift {
    SHIFT_OPEN, /* more pairs are needed; at the last look, noise hid the answer */
    SHIFT_NONE,
    SHIFT_UP,
    SHIFT_DOWN,
};

struct sequential_test {
    double threshold; /* the least change that counts: 0.03 */
    size_t rivals;    /* how many series are tested in all */
};

/* Whether to look after this many pairs. */
bool sequential_is_look(size_t pairs);
/*
 * `logs` are as for ratio_of_pairs, with up being worse. Only one look may be the last, and when
 * it comes must not depend on the values.
 */
enum shift sequential_decide(const struct sequential_test *test, const double *logs, size_t count,
                             bool is_last);

#endif
