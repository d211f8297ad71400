/* A comparison in words, the same in every format. The caller frees each string. */
#ifndef PERF_CHECK_WORDS_H
#define PERF_CHECK_WORDS_H

#include "check/comparison.h"

NEVER_NULL char *verdict_subject(const struct change *change);
/* "+5.2% (+4.1% to +6.3%)" */
NEVER_NULL char *verdict_amount(const struct change *change);
/* "linear", or "linear -> power n^1.58" with that arrow. */
char *verdict_classes(const struct change *change, const char *arrow);
/* "parse: linear -> quadratic, 14x at n = 64000", with its note and its culprits. */
NEVER_NULL char *verdict_sentence(const struct change *change);
/* The same, less the culprits if the sentence of an earlier change has named them all. */
NEVER_NULL char *verdict_listed_sentence(const struct comparison *comparison, size_t index);
NEVER_NULL char *verdict_remark(const struct job_remark *remark);
NEVER_NULL char *verdict_headline(const struct comparison *comparison);
/* Whether a remark is a failure with output, other than that of the one before it. */
bool verdict_shows_output(const struct comparison *comparison, size_t index);
/* The warnings, and what to know about stored timings or noise. */
void verdict_list_cautions(struct strlist *cautions, const struct comparison *comparison);

#endif
