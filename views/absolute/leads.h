/* Where one of two series lies above the other by more than their noise explains. */
#ifndef PERF_VIEWS_ABSOLUTE_LEADS_H
#define PERF_VIEWS_ABSOLUTE_LEADS_H

#include "picture/levels.h"

/* Two series at one size. */
struct gap {
    struct level first, second;
    bool is_evidence; /* not so if it is interpolated from samples that its neighbours use too */
    int clear_sign;   /* 1 where the first has proved to be above, -1 the second, or else 0 */
};

/* Sets `clear_sign` at the sizes where a lead becomes certain. The smallest size comes first. */
void leads_mark(struct gap *gaps, size_t count);

#endif
