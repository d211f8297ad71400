#include "svg/ticks.h"

#include <math.h>
#include <stdio.h>

#include "svg/label.h"
#include "util/text.h"

#define MINUS "−"

enum {
    LABEL_GAP = 14,
    LINEAR_SPACING_ACROSS = 52,
    LINEAR_SPACING_UP = 30,
    MINOR_DECADE_PIXELS = 36,
    LABELS_MAX = 12,
    ATTEMPTS_MAX = 12,
};

static bool is_vertical(const struct scale *scale)
{
    return scale->start > scale->end;
}

static double length_of(const struct scale *scale)
{
    return fabs(scale->end - scale_low_pixel(scale));
}

static double largest_of(const struct scale *scale)
{
    return fmax(fabs(scale->low), fabs(scale->high));
}

struct unit_scale ticks_unit(const struct scale *scale, const char *unit)
{
    if (text_equal(unit, "count"))
        return (struct unit_scale){1, ""};
    const bool is_log = scale->kind == SCALE_LOG;
    const double typical = is_log ? scale_between(scale, scale->low, scale->high, 0.75) : 0;
    return number_scale(is_log ? typical : largest_of(scale) / 1.2, unit);
}

static void add_power_of_ten(struct buffer *out, double value)
{
    static const char *const raised[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    const double exponent = floor(log10(value) + 1e-13);
    const double mantissa = value / pow(10, exponent);
    if (fabs(mantissa - 1) > 1e-13)
        buffer_printf(out, "%.13g×", mantissa);
    buffer_add_text(out, exponent < 0 ? "10⁻" : "10");
    const struct number_text digits = number_exact(fabs(exponent));
    for (const char *digit = digits.text; *digit; digit++)
        buffer_add_text(out, raised[*digit - '0']);
}

/* `step` is the distance between linear ticks, which get equal decimals; otherwise 0. */
static struct number_text format_label(const struct scale *scale, const char *unit, double value,
                                       double step)
{
    const bool is_count = text_equal(unit, "count");
    const double typical = step > 0 ? largest_of(scale) / 10 : value;
    const struct unit_scale multiple =
        is_count ? number_scale(typical, unit) : ticks_unit(scale, unit);
    const double shown = fabs(value) / multiple.factor;
    const double longest = step > 0 ? largest_of(scale) / multiple.factor : shown;

    struct buffer text = {0};
    buffer_add_text(&text, value < 0 ? MINUS : "");
    if (value == 0) {
        buffer_add_char(&text, '0');
    } else if (longest > 9.9e5 || longest < 9.9e-5) {
        add_power_of_ten(&text, is_count ? fabs(value) : shown);
    } else {
        if (step > 0)
            buffer_printf(&text, "%.*f", (int)fmax(0, ceil(-log10(step / multiple.factor) - 1e-9)),
                          shown);
        else if (number_is_whole(shown))
            buffer_add_text(&text, number_exact(shown).text);
        else
            buffer_printf(&text, "%g", shown);
        buffer_add_text(&text, is_count ? multiple.label : "");
    }
    struct number_text label;
    snprintf(label.text, sizeof(label.text), "%s", buffer_text(&text));
    buffer_free(&text);
    return label;
}

static void add_tick(struct ticks *ticks, double value, struct number_text label)
{
    if (ticks->count < TICKS_MAX)
        ticks->items[ticks->count++] = (struct tick){value, label};
}

static void start_ticks(struct ticks *ticks, const struct scale *scale)
{
    ticks->count = 0;
    if (scale->strip == STRIP_ZEROS)
        add_tick(ticks, 0, (struct number_text){"0"});
    else if (scale->strip == STRIP_NEGATIVES)
        add_tick(ticks, 0, (struct number_text){"≤0"});
}

static double half_extent(const struct scale *scale, const struct tick *tick)
{
    return (is_vertical(scale) ? label_line_height(FONT_SMALL) - 4
                               : label_width(FONT_SMALL, tick->label.text)) /
           2;
}

static bool are_apart(const struct scale *scale, const struct tick *left, const struct tick *right,
                      double gap)
{
    return fabs(scale_place(scale, right->value) - scale_place(scale, left->value)) >=
           half_extent(scale, left) + half_extent(scale, right) + gap;
}

/* How many labels there are, the strip's aside, or SIZE_MAX if two are too close. */
static size_t count_labels(const struct ticks *ticks, const struct scale *scale)
{
    const struct tick *previous = NULL;
    size_t count = 0;
    for (size_t i = scale->strip ? 1 : 0; i < ticks->count; i++) {
        const struct tick *tick = &ticks->items[i];
        if (!*tick->label.text)
            continue;
        if (previous && !are_apart(scale, previous, tick, is_vertical(scale) ? 6 : LABEL_GAP))
            return SIZE_MAX;
        previous = tick;
        count++;
    }
    return count;
}

/* The smallest of 1, 2, 5, 10, 20... times a power of ten that reaches `least`. */
static double round_step(double least)
{
    const double power = pow(10, floor(log10(least)));
    const double leading = least / power;
    return power * (leading <= 1 ? 1 : leading <= 2 ? 2 : leading <= 5 ? 5 : 10);
}

static void choose_linear(struct ticks *ticks, const struct scale *scale, const char *unit)
{
    const double spacing = is_vertical(scale) ? LINEAR_SPACING_UP : LINEAR_SPACING_ACROSS;
    const double wanted = fmin(fmax(length_of(scale) / spacing, 5), LABELS_MAX - 1);
    double step = round_step(scale->high / wanted - scale->low / wanted);
    if (scale->is_whole)
        step = fmax(step, 1);
    for (int attempt = 0; attempt < ATTEMPTS_MAX && isfinite(step); attempt++) {
        start_ticks(ticks, scale);
        const double first = ceil(scale->low / step);
        for (int i = 0; i < LABELS_MAX && (first + i) * step <= scale->high; i++)
            add_tick(ticks, (first + i) * step,
                     format_label(scale, unit, (first + i) * step, step));
        if (count_labels(ticks, scale) != SIZE_MAX)
            return;
        step = round_step(step * 1.5);
    }
}

/* Labels every `stride`th decade, and with `has_halves` also 2 and 5 times each. */
static void fill_decades(struct ticks *ticks, const struct scale *scale, const char *unit,
                         int stride, bool has_halves)
{
    const double decades = log10(scale->high) - log10(scale->low);
    const bool has_minors = decades <= 12 && length_of(scale) / decades >= MINOR_DECADE_PIXELS;
    start_ticks(ticks, scale);
    for (int exponent = (int)floor(log10(scale->low)); exponent <= log10(scale->high); exponent++) {
        for (int digit = 1; digit <= 9; digit++) {
            const double value = digit * pow(10, exponent);
            if (value < scale->low || value > scale->high)
                continue;
            if (digit == 1 ? exponent % stride == 0 : has_halves && (digit == 2 || digit == 5))
                add_tick(ticks, value, format_label(scale, unit, value, 0));
            else if (has_minors || (digit == 1 && decades <= 40))
                add_tick(ticks, value, (struct number_text){""});
        }
    }
}

static void choose_log(struct ticks *ticks, const struct scale *scale, const char *unit)
{
    static const int strides[] = {1, 2, 3, 6, 12, 30, 60, 150, 300};
    if (scale->high / scale->low < 1000) {
        fill_decades(ticks, scale, unit, 1, true);
        const size_t count = count_labels(ticks, scale);
        if (count < 3)
            choose_linear(ticks, scale, unit);
        if (count <= LABELS_MAX)
            return;
    }
    for (size_t i = 0; i < COUNT_OF(strides); i++) {
        fill_decades(ticks, scale, unit, strides[i], false);
        if (count_labels(ticks, scale) <= LABELS_MAX)
            return;
    }
}

void ticks_choose(struct ticks *ticks, const struct scale *scale, const char *unit)
{
    start_ticks(ticks, scale);
    if (scale->kind == SCALE_LOG)
        choose_log(ticks, scale, unit);
    else
        choose_linear(ticks, scale, unit);
    for (size_t i = 1; scale->strip && i < ticks->count; i++)
        if (!are_apart(scale, &ticks->items[0], &ticks->items[i], 2))
            ticks->items[i].label.text[0] = '\0';
}
