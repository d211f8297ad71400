#include "profile/sampling_error.h"

#include <math.h>

double sampling_read_cost(const cJSON *value)
{
    const double cost = cJSON_GetNumberValue(value);
    return isnormal(cost) && cost > 0 ? cost : 0;
}

/* Agresti and Coull's interval, which holds for shares near 0 and 1 too. */
double sampling_share_error(double part, double whole, double sample_cost)
{
    if (sample_cost <= 0 || whole <= 0)
        return 0;
    const double samples = whole / sample_cost + 4;
    const double share = (fmin(fmax(part, 0), whole) / sample_cost + 2) / samples;
    return 1.96 * sqrt(share * (1 - share) / samples);
}

/* Three deviations rather than two, as a tree has many paths to compare. */
bool sampling_explains(double old, double old_sample_cost, double new, double new_sample_cost)
{
    const double variance = (old + new) / 2 * (old_sample_cost + new_sample_cost);
    return variance > 0 && fabs(new - old) <= 3 * sqrt(variance);
}
