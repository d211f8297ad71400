/* SPDX-License-Identifier: MIT */
#include "collectors/runtime/counts/clock.h"

/* A thread that libc started by itself, as for a timer, has no slot until now. */
bool perf_counts_claim_clock(void)
{
    counts_ensure_slot();
    return !counts_ledger()->lacks_slots;
}
