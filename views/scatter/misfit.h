/* Tells when one curve is drawn through samples that follow several, as a hybrid sort's do. */
#ifndef PERF_VIEWS_SCATTER_MISFIT_H
#define PERF_VIEWS_SCATTER_MISFIT_H

#include "views/scatter/legend.h"

/*
 * A warning if the class's curve misses many samples and bisection would cut their range, or else
 * NULL. The caller frees it.
 */
char *misfit_describe(const struct legend *legend, const struct series *series);

#endif
