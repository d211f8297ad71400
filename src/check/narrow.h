/* Narrowing a comparison to what --series and --metric ask for. */
#ifndef PERF_CHECK_NARROW_H
#define PERF_CHECK_NARROW_H

#include "check/stored.h"
#include "plugin/view.h"

/* It runs after stored_compare, so that the selection cannot change which series are paired. */
void comparison_narrow(struct comparison *kept, const struct stored_request *request,
                       const struct view_settings *settings);

#endif
