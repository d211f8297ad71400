/* Finding the neighbours that a commit's profiles cannot be compared with. */
#ifndef PERF_HISTORY_UNLIKE_H
#define PERF_HISTORY_UNLIKE_H

#include "history/previous.h"

/*
 * Adds a sentence, unless it is there, for each measured ancestor that the commit would be compared
 * with but for its conditions. The sentence gives the command that measures the ancestor again.
 */
int unlike_list_offers(struct strlist *offers, const struct previous_search *search,
                       const struct object_id *commit, const char *machine);

#endif
