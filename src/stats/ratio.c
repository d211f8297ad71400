#include "stats/ratio.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#include "util/alloc.h"
#include "util/order.h"

/* Below this many pairs, ranks cannot reach the small chances that a gate needs. */
enum { RANKED_PAIRS_MIN = 16 };

static struct ratio from_logs(double estimate, double low, double high)
{
    return (struct ratio){exp(estimate), exp(low), exp(high)};
}

static struct ratio by_student(const double *logs, size_t count, double alpha)
{
    const double mean = gsl_stats_mean(logs, 1, count);
    if (count < 2)
        return from_logs(mean, -INFINITY, INFINITY);
    const double error = gsl_stats_sd_m(logs, 1, count, mean) / sqrt((double)count);
    const double margin = gsl_cdf_tdist_Qinv(alpha, (double)count - 1) * error;
    return from_logs(mean, mean - margin, mean + margin);
}

/*
 * Hodges and Lehmann's estimate, with the interval that inverts Wilcoxon's signed-rank test. The
 * normal approximation errs on the wide side in the far tails.
 */
static struct ratio by_ranks(const double *logs, size_t count, double alpha)
{
    const double n = (double)count;
    const size_t total = count * (count + 1) / 2;
    const double spread = sqrt(n * (n + 1) * (2 * n + 1) / 24);
    const double outside = floor((double)total / 2 - gsl_cdf_ugaussian_Qinv(alpha) * spread - 0.5);
    double *averages = xcalloc(total, sizeof(*averages));
    for (size_t i = 0, at = 0; i < count; i++)
        for (size_t j = i; j < count; j++)
            averages[at++] = (logs[i] + logs[j]) / 2;
    const size_t rank = outside > 0 ? (size_t)outside : 0;
    const double low = order_select(averages, total, rank);
    const double high = order_select(averages, total, total - 1 - rank);
    const struct ratio ratio = from_logs(order_quantile(averages, total, 0.5), low, high);
    free(averages);
    return ratio;
}

struct ratio ratio_of_pairs(const double *logs, size_t count, double alpha)
{
    if (!count)
        return (struct ratio){NAN, 0, INFINITY};
    /* That all pairs lean one way has the chance 2^-count, and no ranking is rarer. */
    const bool can_rank = count >= RANKED_PAIRS_MIN && ldexp(1, -(int)count) <= alpha;
    return can_rank ? by_ranks(logs, count, alpha) : by_student(logs, count, alpha);
}

/* The standard error of a median's logarithm, from the quartiles as if the logs were normal. */
static double log_median_error(double *values, size_t count)
{
    const double quartiles_in_deviations = 1.349;
    const double median_inefficiency = 1.253;
    const double spread =
        log(order_quantile(values, count, 0.75) / order_quantile(values, count, 0.25));
    return median_inefficiency * spread / quartiles_in_deviations / sqrt((double)count);
}

struct ratio ratio_of_groups(double *old, size_t old_count, double *new, size_t new_count,
                             double alpha)
{
    const double estimate =
        log(order_quantile(new, new_count, 0.5) / order_quantile(old, old_count, 0.5));
    if (old_count < 2 || new_count < 2)
        return from_logs(estimate, -INFINITY, INFINITY);
    const double error = hypot(log_median_error(old, old_count), log_median_error(new, new_count));
    const double margin = gsl_cdf_tdist_Qinv(alpha, (double)(old_count + new_count - 2)) * error;
    return from_logs(estimate, estimate - margin, estimate + margin);
}
