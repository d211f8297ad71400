/*
 * Version 0.1.0 took for the size whichever of a name's numbers varied most in the file. Its stored
 * series, such as Mix/8/$size or test_mix[100-$size], still tell each benchmark's whole name, so
 * they can be grouped as a reader would group them today.
 */
#ifndef PERF_FORMATS_BENCHMARK_REGROUP_H
#define PERF_FORMATS_BENCHMARK_REGROUP_H

#include "profile/profile.h"

/* Returns whether any sample moved. Series that gain or lose samples lose their models. */
bool benchmark_regroup(struct profile *profile);

#endif
