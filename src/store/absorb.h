/* Merging a second store of this machine into the first, with its failures and profiles of WORK. */
#ifndef PERF_STORE_ABSORB_H
#define PERF_STORE_ABSORB_H

#include <stdbool.h>

/* `is_whole` says whether all of `other` was sound and was taken. `other` itself does not change.
 */
int store_absorb(bool *is_whole, const char *path, const char *other);

#endif
