/* The steps that live and stored comparisons share. The numbers are in policy/policy.h. */
#ifndef PERF_CHECK_RULES_H
#define PERF_CHECK_RULES_H

#include "check/comparison.h"
#include "plugin/postprocessor.h"

/* A series without samples is not judged, whatever its traits. */
bool rules_judge(const struct series *series);
/* Sets the classes, and lets a clear change of class decide the verdict, unless it is slight. */
void rules_judge_growth(struct change *change, const struct series *old, const struct series *new);
/*
 * Whether the class got better and the largest size with it. Small inputs often pay for that, and
 * it is no regression. `ratio` is that of the largest size.
 */
bool rules_is_trade(const struct series *old, const struct series *new, double ratio);
/* Gives the series the classes that the pipeline finds, and leaves their samples alone. */
void rules_add_classes(struct profile *profile, const struct pipeline *pipeline);
/* Why the two cannot be compared, if a collector measured them in different ways; or NULL. */
char *rules_describe_methods(const struct profile_header *old, const struct profile_header *new);
/* Among one profile's changes, from `first` on, settles those of series that follow another. */
void rules_judge_followers(struct comparison *comparison, size_t first);
/* Notes the benchmarks that report an error on the new side. */
void rules_judge_cases(struct comparison *comparison, const struct profile *old,
                       const struct profile *new);
/* Notes the sides' failures and the series that only one has. */
void rules_judge_outcomes(struct comparison *comparison, const struct profile *old,
                          const struct profile *new);

#endif
