/*
 * Source paths in debug information. An object that came from ccache names the scratch checkout
 * that first compiled it, which may be another than the one that it is in now.
 */
#ifndef PERF_SYMBOLS_CHECKOUT_PATH_H
#define PERF_SYMBOLS_CHECKOUT_PATH_H

#include "util/alloc.h"

/* `source` in the checkout that `own` lies in; or as it is, unless both lie in checkouts. */
NEVER_NULL char *checkout_path_beside(const char *source, const char *own);
/* `source` relative to the project's `folder` in a checkout; NULL if it lies outside the
 * repository. */
char *checkout_path_in_project(const char *source, const char *folder);

#endif
