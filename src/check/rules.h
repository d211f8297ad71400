/* The rules that live and stored comparisons share: what is judged, and how strictly. */
#ifndef PERF_CHECK_RULES_H
#define PERF_CHECK_RULES_H

#include "check/comparison.h"
#include "run/gate.h"

/* The chance left on each side of the intervals that are reported. */
#define RULES_REPORTED_ALPHA 0.025

/* As metric_is_judged and metric_is_timing, of a series. One without samples is not judged. */
bool rules_judge(const struct series *series);
bool rules_is_timing(const struct series *series);
double rules_threshold(const struct gate_settings *gate, const struct profile *profile,
                       const struct series *series, bool is_stored);
/*
 * What to add to both sides' values before they are divided, so that a change in an amount too
 * small to matter does not count. `old` is a series of `profile`, and `at` its compared point.
 */
double rules_padding(const struct profile *profile, const struct series *old,
                     struct size_median at);

/* Sets the classes, and lets a clear change of class decide the verdict, unless it is slight. */
void rules_judge_growth(struct change *change, const struct series *old, const struct series *new);
/*
 * Parallelism is work over span, so less work alone lowers it and more work raises it. Of one
 * profile's changes, from `first` on, its verdict stands only where the span's agrees.
 */
void rules_judge_parallelism(struct comparison *comparison, size_t first);
/* With trees, names the functions behind a change of the job's cost or of one function's. */
void rules_name_culprits(struct change *change, const struct call_tree *old,
                         const struct call_tree *new);
/* Notes the sides' failures and the series that only one has. */
void rules_judge_outcomes(struct comparison *comparison, const struct profile *old,
                          const struct profile *new);

#endif
