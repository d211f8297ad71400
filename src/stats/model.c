#include "stats/model.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "util/text.h"

/*
 * A handicap goes to a class that easily imitates another: caches bend a line into n log n, and an
 * exponential has a base to adjust as well.
 */
#define MODELS(ROW)                                                                         \
    ROW("constant", "1", "O(1)", MODEL_FORM_SUM, MODEL_TERM_SIZE, 0, 1)                     \
    ROW("logarithmic", "log n", "O(log n)", MODEL_FORM_SUM, MODEL_TERM_LOG, 1, 1)           \
    ROW("linear", "n", "O(n)", MODEL_FORM_SUM, MODEL_TERM_SIZE, 1, 1)                       \
    ROW("linearithmic", "n log n", "O(n log n)", MODEL_FORM_SUM, MODEL_TERM_SIZE_LOG, 1, 2) \
    ROW("quadratic", "n²", "O(n²)", MODEL_FORM_SUM, MODEL_TERM_SIZE, 2, 1)                  \
    ROW("cubic", "n³", "O(n³)", MODEL_FORM_SUM, MODEL_TERM_SIZE, 3, 1)                      \
    ROW("power", "nᵏ", "O(nᵏ)", MODEL_FORM_POWER, MODEL_TERM_LOG, 1, 1)                     \
    ROW("exponential", "cⁿ", "O(cⁿ)", MODEL_FORM_EXPONENTIAL, MODEL_TERM_SIZE, 1, 2)

#define KIND_OF_ROW(name, label, class_label, form, term, degree, handicap) \
    {name,    label, class_label, (form) != MODEL_FORM_POWER,               \
     form,    term,  degree,      (degree) ? (degree) + 1 : 2,              \
     handicap},
#define NAME_OF_ROW(name, ...) name,

const struct model_kind model_kinds[] = {MODELS(KIND_OF_ROW)};
const char *const model_names[] = {MODELS(NAME_OF_ROW) NULL};

enum {
    SHOWN_DIGITS = 3,
    PLAIN_EXPONENT_MIN = -3, /* 0.00123 and 12300 read better without a power of ten */
    PLAIN_EXPONENT_MAX = 4,
};

const struct model_kind *model_find(const char *name)
{
    for (size_t i = 0; i < MODEL_KIND_COUNT; i++)
        if (text_equal(model_kinds[i].name, name))
            return &model_kinds[i];
    return NULL;
}

const char *model_class_label(const char *name)
{
    const struct model_kind *kind = model_find(name);
    return kind ? kind->class_label : "";
}

struct class_text model_class_text(const char *name, double exponent)
{
    struct class_text out;
    if (text_equal(name, "power") && isfinite(exponent))
        snprintf(out.text, sizeof(out.text), "power n^%.3g", exponent);
    else
        snprintf(out.text, sizeof(out.text), "%s", name);
    return out;
}

double model_term_at(enum model_term term, double n)
{
    if (term == MODEL_TERM_LOG)
        return log(n);
    if (term == MODEL_TERM_SIZE_LOG && n != 0)
        return n * log(n);
    return n;
}

double model_evaluate(const struct model_kind *kind, const double *coefficients, double n)
{
    if (kind->form == MODEL_FORM_POWER)
        return coefficients[0] * pow(n, coefficients[1]);
    if (kind->form == MODEL_FORM_EXPONENTIAL)
        return coefficients[0] * pow(coefficients[1], n);

    const double term = model_term_at(kind->term, n);
    double sum = coefficients[kind->degree];
    for (size_t power = kind->degree; power-- > 0;)
        sum = sum * term + coefficients[power];
    return sum;
}

static void add_superscript(struct buffer *out, long number)
{
    static const char *const digits[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    char text[24];
    snprintf(text, sizeof(text), "%ld", number);
    for (const char *at = text; *at; at++)
        buffer_add_text(out, *at == '-' ? "⁻" : digits[*at - '0']);
}

static void add_number(struct buffer *out, double value)
{
    char text[32];
    snprintf(text, sizeof(text), "%.*e", SHOWN_DIGITS - 1, fabs(value));
    char *mark = strchr(text, 'e');
    const long exponent = mark ? strtol(mark + 1, NULL, 10) : 0;

    if (value < 0)
        buffer_add_text(out, "−");
    if (exponent >= PLAIN_EXPONENT_MIN && exponent <= PLAIN_EXPONENT_MAX) {
        buffer_printf(out, "%g", strtod(text, NULL));
        return;
    }
    *mark = '\0';
    buffer_printf(out, "%g×10", strtod(text, NULL));
    add_superscript(out, exponent);
}

/* What tells about a base is its distance from 1, so 1.00000289 keeps three digits of that. */
static void add_base(struct buffer *out, double base)
{
    const double distance = fabs(base - 1);
    const double leading_digits = distance > 0 && distance < 1 ? -floor(log10(distance)) : 0;
    const int digits = (int)fmin(SHOWN_DIGITS + leading_digits, DBL_DIG);
    if (distance < 0.1) {
        buffer_printf(out, "%.*g", digits, base);
        return;
    }
    struct buffer number = {0};
    add_number(&number, base);
    buffer_printf(out, strstr(buffer_text(&number), "×") ? "(%s)" : "%s", buffer_text(&number));
    buffer_free(&number);
}

static void add_sum(struct buffer *out, const struct model_kind *kind, const double *coefficients,
                    double unit_factor)
{
    static const char *const term_texts[MODEL_TERM_COUNT] = {
        [MODEL_TERM_SIZE] = "n", [MODEL_TERM_LOG] = "ln n", [MODEL_TERM_SIZE_LOG] = "n ln n"};
    const size_t start = out->length;
    for (size_t power = 0; power <= kind->degree; power++) {
        const double coefficient = coefficients[power] / unit_factor;
        if (coefficient == 0)
            continue;
        const bool is_first = out->length == start;
        if (!is_first)
            buffer_add_text(out, coefficient < 0 ? " − " : " + ");
        add_number(out, is_first ? coefficient : fabs(coefficient));
        if (power > 0)
            buffer_printf(out, "·%s", term_texts[kind->term]);
        if (power > 1)
            add_superscript(out, (long)power);
    }
    if (out->length == start)
        buffer_add_char(out, '0');
}

void model_add_formula(struct buffer *out, const struct model_kind *kind,
                       const double *coefficients, double unit_factor)
{
    if (kind->form == MODEL_FORM_SUM) {
        add_sum(out, kind, coefficients, unit_factor);
        return;
    }
    add_number(out, coefficients[0] / unit_factor);
    if (kind->form == MODEL_FORM_POWER) {
        buffer_add_text(out, "·n^");
        add_number(out, coefficients[1]);
    } else {
        buffer_add_text(out, "·");
        add_base(out, coefficients[1]);
        buffer_add_text(out, "ⁿ");
    }
}
