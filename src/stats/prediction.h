/* The cost to expect at a size, from the class's curve and the bins that it was fitted to. */
#ifndef PERF_STATS_PREDICTION_H
#define PERF_STATS_PREDICTION_H

#include "stats/exact_growth.h"
#include "stats/trend.h"

/* Each is NaN where it is unknown or overflows, and never infinite. */
struct estimate {
    double value, low, high;
};

/* `runner_up` may be NULL. It widens the range where it fits nearly as well as the class. */
struct estimate prediction_at(double size, const struct trend_data *data,
                              const struct model_kind *kind, const struct model_kind *runner_up);
/* The same from the curve that `growth` found in `bins`, where it follows them closely. */
struct estimate prediction_of_counts(double size, const struct exact_growth *growth,
                                     const struct bins *bins);

#endif
