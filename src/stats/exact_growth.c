/*
 * Sums of a few terms are fitted for relative error, the simplest first. A later one takes over
 * only if it fits so much better that chance is no explanation.
 */
#include "stats/exact_growth.h"

#include <math.h>
#include <string.h>

enum term { ONE, LOG, ROOT, LINE, LINE_LOG, SQUARE, CUBE, POWER, EXPONENTIAL };

struct exact_form {
    size_t count;
    enum term terms[EXACT_GROWTH_TERMS_MAX]; /* the fastest last */
};

static const struct exact_form forms[] = {
    {1, {ONE}},
    {2, {ONE, LINE}},
    {2, {ONE, LOG}},
    {2, {ONE, LINE_LOG}},
    {2, {ONE, SQUARE}},
    {2, {ONE, CUBE}},
    {1, {POWER}},
    {1, {EXPONENTIAL}},
    {3, {ONE, LOG, LINE}},
    {3, {ONE, ROOT, LINE}},
    {3, {ONE, LINE, LINE_LOG}},
    {3, {ONE, LINE, SQUARE}},
    {3, {ONE, LINE_LOG, SQUARE}},
    {3, {ONE, LINE, CUBE}},
    {3, {ONE, SQUARE, CUBE}},
    {2, {ONE, POWER}},
    {2, {ONE, EXPONENTIAL}},
    {4, {ONE, LINE, LINE_LOG, SQUARE}},
    {4, {ONE, LINE, SQUARE, CUBE}},
    {3, {ONE, LINE, POWER}},
    {3, {ONE, LINE, EXPONENTIAL}},
};

static const char *const class_names[] = {
    [ONE] = "constant",     [LOG] = "logarithmic", [LINE] = "linear", [LINE_LOG] = "linearithmic",
    [SQUARE] = "quadratic", [CUBE] = "cubic",      [POWER] = "power", [EXPONENTIAL] = "exponential",
};

enum {
    SIZES_MIN = 3,
    SIZES_MIN_AFTER_ZEROS = 4,
    SIZES_MAX = 32,
    SHAPE_STEPS_MAX = 12,
    RISING_STEPS = 4,       /* a superlinear cost must rise in each of this many last steps */
    ROUGH_EVENTS_MIN = 200, /* fewer random events than this can line up on any curve */
};

/* A count is a whole number, so no curve can be asked to come closer than this. */
static const double ROUNDING = 0.3;
/* The error of a fit that is close, one that is fair, and one that is still of use up to linear. */
static const double ERROR_CLOSE = EXACT_GROWTH_ERROR_CLOSE, ERROR_FAIR = 0.15, ERROR_MAX = 0.3;
/* A single size to spare is a weak test, so the fit must be better there. */
static const double ERROR_MAX_WITH_ONE_SPARE = 0.05;
/* At small sizes n log n is as steep as the first exponent, and with roughness as the second. */
static const double SUPERLINEAR_EXPONENT = 1.25, ROUGH_POWER_MIN = 1.38;
/* How near to a named class a power may lie, if its fit is close and if it is not. */
static const double POWER_GAP_CLOSE = 0.04, POWER_GAP = 0.15;
static const double POWER_MAX = 12;
static const double EXPONENTIAL_SPAN_MIN = 1.2, ROUGH_SPAN_MIN = 4;
/* An exponential must grow by e to this power over the sizes, or it could pass for a polynomial. */
static const double EXPONENTIAL_RISE_MIN_CLOSE = 2, EXPONENTIAL_RISE_MIN = 4;
/* The logarithms of the odds that a form needs to take over. A line among thousands is tried. */
static const double ODDS_SLIGHT = 1, ODDS_FAIR = 3, ODDS_STRONG = 7;

struct data {
    size_t count;
    double sizes[SIZES_MAX], logs[SIZES_MAX], costs[SIZES_MAX]; /* sizes as shares of the largest */
    double largest_size, log_largest, rounding;
};

static enum term fastest(const struct exact_form *form)
{
    return form->terms[form->count - 1];
}

static bool has_shape(const struct exact_form *form)
{
    return fastest(form) >= POWER;
}

static size_t free_numbers(const struct exact_form *form)
{
    return form->count + has_shape(form);
}

/* `x` is the size as a share of the largest, which keeps high powers in range. */
static double term_at(enum term term, double x, double log_x, double log_largest, double shape)
{
    switch (term) {
    case ONE:
        return 1;
    case LOG:
        return log_x + log_largest;
    case ROOT:
        return sqrt(x);
    case LINE:
        return x;
    case LINE_LOG:
        return x * (log_x + log_largest);
    case SQUARE:
        return x * x;
    case CUBE:
        return x * x * x;
    case POWER:
        return exp(shape * log_x);
    case EXPONENTIAL:
        return exp(shape * (x - 1));
    }
    return NAN;
}

static double dot(const double *left, const double *right, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += left[i] * right[i];
    return sum;
}

/*
 * Fits the `count` smallest sizes by Gram-Schmidt, and returns the sum of squared relative errors.
 * With `frees_shape`, one more coefficient is that of the fastest term's derivative by its shape.
 */
static double solve(double *coefficients, const struct exact_growth *curve, const struct data *data,
                    size_t count, bool frees_shape)
{
    const struct exact_form *form = curve->form;
    const size_t width = form->count + frees_shape;
    double columns[EXACT_GROWTH_TERMS_MAX + 1][SIZES_MAX];
    double shares[EXACT_GROWTH_TERMS_MAX][EXACT_GROWTH_TERMS_MAX + 1];
    for (size_t i = 0; i < count; i++) {
        double value = 0;
        for (size_t j = 0; j < form->count; j++) {
            value = term_at(form->terms[j], data->sizes[i], data->logs[i], data->log_largest,
                            curve->shape);
            columns[j][i] = value /= data->costs[i];
        }
        if (frees_shape)
            columns[form->count][i] =
                value * (fastest(form) == POWER ? data->logs[i] : data->sizes[i] - 1);
        columns[width][i] = 1;
    }
    for (size_t j = 0; j < width; j++) {
        const double norm = dot(columns[j], columns[j], count);
        for (size_t later = j + 1; later <= width; later++) {
            shares[j][later] = dot(columns[j], columns[later], count) / norm;
            for (size_t i = 0; i < count; i++)
                columns[later][i] -= shares[j][later] * columns[j][i];
        }
    }
    for (size_t j = width; j-- > 0;) {
        coefficients[j] = shares[j][width];
        for (size_t later = j + 1; later < width; later++)
            coefficients[j] -= shares[j][later] * coefficients[later];
    }
    return dot(columns[width], columns[width], count);
}

/* Each divided difference takes one slower term out, and what is left shows the shape. */
static double guess_shape(const struct exact_form *form, const struct data *data)
{
    const size_t order = form->count - 1, first = data->count - order - 2;
    const double *sizes = data->sizes + first, *logs = data->logs + first;
    double rest[EXACT_GROWTH_TERMS_MAX + 1] = {0};
    memcpy(rest, data->costs + first, (order + 2) * sizeof(*rest));
    for (size_t level = 1; level <= order; level++)
        for (size_t i = 0; i + level < order + 2; i++)
            rest[i] = (rest[i + 1] - rest[i]) / (sizes[i + level] - sizes[i]);
    const double rise = log(rest[1] / rest[0]);
    return fastest(form) == POWER
               ? (double)order + rise * (double)(order + 1) / (logs[order + 1] - logs[0])
               : rise / (sizes[order + 1] - sizes[order]);
}

/* By Gauss-Newton steps. */
static bool find_shape(struct exact_growth *curve, const struct data *data)
{
    const size_t last = curve->form->count - 1;
    curve->shape = guess_shape(curve->form, data);
    for (size_t i = 0; i < SHAPE_STEPS_MAX && curve->shape > 0; i++) {
        double coefficients[EXACT_GROWTH_TERMS_MAX + 1] = {0};
        solve(coefficients, curve, data, data->count, true);
        const double step = coefficients[last + 1] / coefficients[last];
        if (!isfinite(step))
            return false;
        curve->shape += fmax(-curve->shape / 2, fmin(step, curve->shape / 2));
        if (fabs(step) < 1e-4)
            return true;
    }
    return false;
}

static double exponent_of(const struct exact_growth *curve, const struct data *data)
{
    static const double powers[] = {[LINE] = 1, [LINE_LOG] = 1, [SQUARE] = 2, [CUBE] = 3};
    const enum term term = fastest(curve->form);
    if (has_shape(curve->form))
        return curve->shape;
    const double of_log = exact_growth_slope_of_log(data->largest_size);
    return powers[term] + (term == LOG || term == LINE_LOG ? of_log : 0);
}

static bool fit(struct exact_growth *out, const struct exact_form *form, const struct data *data)
{
    *out = (struct exact_growth){
        .class_name = class_names[fastest(form)], .form = form, .largest_size = data->largest_size};
    if (free_numbers(form) >= data->count || (has_shape(form) && !find_shape(out, data)))
        return false;
    const double squares = solve(out->coefficients, out, data, data->count, false);
    out->error = sqrt(squares / (double)(data->count - free_numbers(form)));
    out->exponent = exponent_of(out, data);
    return isfinite(out->error) && out->coefficients[form->count - 1] > 0;
}

/* A jump at the largest sizes also bends a curve upwards, but a real term shows without them. */
static bool shows_at_smaller_sizes(const struct exact_growth *curve, const struct data *data)
{
    const size_t last = curve->form->count - 1;
    for (size_t dropped = 1; dropped <= 2 && data->count - dropped > last; dropped++) {
        double coefficients[EXACT_GROWTH_TERMS_MAX] = {0};
        solve(coefficients, curve, data, data->count - dropped, false);
        const double ratio = coefficients[last] / curve->coefficients[last];
        if (!(ratio > 1 / (1 + 0.5 * (double)dropped) && ratio < 1 + (double)dropped))
            return false;
    }
    return true;
}

/* Every run of a line costs the same, so the costs' common divisor tells how often it ran. */
static bool has_few_events(const struct data *data)
{
    double divisor = 0;
    for (size_t i = 0; i < data->count; i++)
        for (double other = data->costs[i]; other >= 1;) {
            const double rest = fmod(divisor, other);
            divisor = other;
            other = rest;
        }
    return data->costs[data->count - 1] - data->costs[0] < ROUGH_EVENTS_MIN * divisor;
}

static bool rises_steadily(const struct data *data)
{
    for (size_t i = data->count - 1; i > 0 && i + RISING_STEPS >= data->count; i--)
        if (data->costs[i] <= data->costs[i - 1])
            return false;
    return true;
}

static bool is_distinct_power(const struct exact_growth *curve)
{
    const double power = curve->shape;
    const bool is_close = curve->error <= ERROR_CLOSE;
    if (power > POWER_MAX || (curve->form->count > 2 && power < SUPERLINEAR_EXPONENT) ||
        (!is_close && power > 1 && power < ROUGH_POWER_MIN))
        return false;
    return fabs(power - fmin(round(power), 3)) >= (is_close ? POWER_GAP_CLOSE : POWER_GAP);
}

static bool is_credible(const struct exact_growth *curve, const struct data *data)
{
    const enum term term = fastest(curve->form);
    if (term == POWER && !is_distinct_power(curve))
        return false;
    if (term == EXPONENTIAL &&
        curve->shape * (1 - data->sizes[0]) <
            (curve->error <= ERROR_CLOSE ? EXPONENTIAL_RISE_MIN_CLOSE : EXPONENTIAL_RISE_MIN))
        return false;
    if (!exact_growth_is_superlinear(curve))
        return true;
    const double spare = (double)(data->count - free_numbers(curve->form));
    return curve->error <= fmin(ERROR_FAIR, spare * ERROR_MAX_WITH_ONE_SPARE) &&
           rises_steadily(data) && shows_at_smaller_sizes(curve, data) &&
           ((curve->error <= ERROR_CLOSE && (spare > 1 || curve->form->count <= 2)) ||
            !has_few_events(data));
}

static double odds_needed(const struct exact_growth *rival, const struct exact_growth *best)
{
    const bool is_richer = free_numbers(rival->form) > free_numbers(best->form);
    if (best->error > ERROR_MAX)
        return ODDS_SLIGHT;
    if (exact_growth_is_superlinear(rival) && !exact_growth_is_superlinear(best))
        return is_richer || best->error < ERROR_FAIR ? ODDS_STRONG : ODDS_FAIR;
    if (has_shape(rival->form) && !has_shape(best->form))
        return ODDS_FAIR + (is_richer ? ODDS_FAIR : ODDS_SLIGHT);
    if (rival->exponent <= best->exponent || has_shape(best->form))
        return is_richer ? ODDS_SLIGHT : 0;
    return is_richer && fastest(best->form) != ONE ? ODDS_STRONG : ODDS_FAIR;
}

/* Chance shrinks the error by a factor of r with odds of about r to the power of the spare sizes.
 */
static bool takes_over(const struct exact_growth *rival, const struct exact_growth *best,
                       const struct data *data)
{
    const double spare = (double)(data->count - free_numbers(rival->form));
    const double error = fmax(rival->error, data->rounding / 100);
    return spare * log(best->error / error) > odds_needed(rival, best);
}

/* False if too few sizes are left, or the cost comes and goes. */
static bool prepare(struct data *out, const double *sizes, const double *costs, size_t count)
{
    size_t first = 0;
    while (first < count && !(sizes[first] > 0))
        first++;
    const size_t first_size = first;
    while (first < count && costs[first] == 0)
        first++;
    const bool is_all_zero = first == count;
    if (is_all_zero)
        first = first_size;
    const size_t left = count - first;
    if (left < (first > first_size ? SIZES_MIN_AFTER_ZEROS : SIZES_MIN))
        return false;
    out->count = left < SIZES_MAX ? left : SIZES_MAX;
    out->largest_size = sizes[count - 1];
    out->log_largest = log(out->largest_size);
    double squares = 0;
    for (size_t i = 0; i < out->count; i++) {
        const size_t from = first + i * (left - 1) / (out->count - 1);
        out->sizes[i] = sizes[from] / out->largest_size;
        out->logs[i] = log(out->sizes[i]);
        out->costs[i] = is_all_zero ? 1 : costs[from];
        if (!(out->costs[i] > 0))
            return false;
        const double rounding = costs[from] == floor(costs[from]) ? ROUNDING / out->costs[i] : 0;
        squares += rounding * rounding;
    }
    out->rounding = fmax(sqrt(squares / (double)out->count), 1e-10);
    return true;
}

static bool is_supported(const struct exact_growth *curve, const struct data *data)
{
    const enum term term = fastest(curve->form);
    const double span = term == EXPONENTIAL           ? EXPONENTIAL_SPAN_MIN
                        : curve->error <= ERROR_CLOSE ? EXACT_GROWTH_SPAN_MIN
                                                      : ROUGH_SPAN_MIN;
    const bool has_one_spare = data->count == free_numbers(curve->form) + 1;
    return data->sizes[0] * span <= 1 + 1e-9 &&
           curve->error <= (has_one_spare                      ? ERROR_MAX_WITH_ONE_SPARE
                            : term == LINE || term == LINE_LOG ? ERROR_MAX
                                                               : ERROR_FAIR);
}

struct exact_growth exact_growth_find(const double *sizes, const double *costs, size_t count)
{
    const struct exact_growth none = {.exponent = NAN, .error = NAN};
    struct data data;
    struct exact_growth best;
    if (!prepare(&data, sizes, costs, count) || !fit(&best, &forms[0], &data))
        return none;
    /* Nothing can take over from a fit that is already as close as rounding allows. */
    for (size_t i = 1; i < sizeof(forms) / sizeof(*forms) && best.error > data.rounding / 2; i++) {
        struct exact_growth rival;
        if (fit(&rival, &forms[i], &data) && takes_over(&rival, &best, &data) &&
            is_credible(&rival, &data))
            best = rival;
    }
    if (costs[count - 1] == 0)
        best.coefficients[0] = 0;
    return is_supported(&best, &data) ? best : none;
}

static double sum_terms(const struct exact_growth *growth, size_t first, double size)
{
    const double x = size / growth->largest_size;
    double cost = 0;
    for (size_t i = first; i < growth->form->count; i++)
        cost += growth->coefficients[i] * term_at(growth->form->terms[i], x, log(x),
                                                  log(growth->largest_size), growth->shape);
    return cost;
}

double exact_growth_predict(const struct exact_growth *growth, double size)
{
    return growth->class_name ? sum_terms(growth, 0, size) : NAN;
}

double exact_growth_predict_fastest(const struct exact_growth *growth, double size)
{
    return growth->class_name ? sum_terms(growth, growth->form->count - 1, size) : NAN;
}

bool exact_growth_is_superlinear(const struct exact_growth *growth)
{
    return growth->exponent > SUPERLINEAR_EXPONENT;
}

/* At tiny sizes a logarithm is steep, but it must stay in its place among the classes. */
double exact_growth_slope_of_log(double size)
{
    return 1 / fmax(log(size), 1 / (SUPERLINEAR_EXPONENT - 1));
}
