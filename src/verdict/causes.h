/* The causes of a comparison's changes, as text and as JSON. */
#ifndef PERF_VERDICT_CAUSES_H
#define PERF_VERDICT_CAUSES_H

#include "check/comparison.h"
#include "util/json.h"

/* A verdict shows this many causes of each regression. */
enum { VERDICT_CAUSES_MAX = 3 };

/* "97% in last at list.c:12: 4.00 k -> 8.00 M, called more often (1 -> 2.00 k calls)" */
NEVER_NULL char *cause_sentence(const struct cause *cause, const char *unit);
/* "from the change at list.c:30 in append"; NULL if its cause has no line to start from. */
char *cause_origin_sentence(const struct cause *cause);
/* Whether no earlier cause has the same origin. */
bool cause_has_own_quote(const struct cause_list *causes, size_t index);
/* The first `limit` causes with their source, and what they leave. */
void causes_add_text(struct buffer *out, const struct change *change, size_t limit, bool colour);
/* Adds the member `causes`. */
void causes_add_json(struct json *json, const struct comparison *comparison);
/* Whether a verdict lists the causes. Those without lines are in the change's sentence already. */
bool causes_belong_in_verdict(const struct change *change);

#endif
