/* The code of the loader and of libc that leads to main or to a thread's function. */
#ifndef PERF_PROFILE_START_UP_H
#define PERF_PROFILE_START_UP_H

#include "profile/call_tree.h"

/* The root that holds its own cost. */
#define START_UP_NAME "[start and exit]"

/* Whether a function is one of those through which every stack passes. */
bool start_up_has(const char *function);
/* Makes roots of main and of the threads' functions, and one root of the code that led to them. It
 * keeps only the nodes, so call it before the tree gets its metric. */
void start_up_set_apart(struct call_tree *tree);

#endif
