#include "formats/benchmark_name.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "formats/units.h"
#include "util/text.h"

const char *const benchmark_run_options[] = {
    "repeats:", "iterations:", "threads:", "min_time:", "min_warmup_time:", NULL};

static const char *const size_words[] = {"n",     "size",     "len",   "length", "count", "bytes",
                                         "items", "elements", "elems", "rows",   NULL};
static const char *const other_words[] = {"threads", "workers", "procs", "jobs",  "cpus",
                                          "cores",   "seed",    "align", "level", NULL};

/* Also as the last word of input_size or inputSize. */
static bool ends_in_one_of(const char *key, size_t length, const char *const *words)
{
    for (; *words; words++) {
        const size_t word_length = strlen(*words);
        if (word_length > length)
            continue;
        const char *end = key + length - word_length;
        if (strncasecmp(end, *words, word_length) == 0 &&
            (end == key || !isalpha((unsigned char)end[-1]) ||
             (isupper((unsigned char)*end) && islower((unsigned char)end[-1]))))
            return true;
    }
    return false;
}

enum size_hint benchmark_size_hint(const char *key, size_t length)
{
    if (ends_in_one_of(key, length, size_words))
        return SIZE_HINT_LIKELY;
    return ends_in_one_of(key, length, other_words) ? SIZE_HINT_UNLIKELY : SIZE_HINT_NONE;
}

/* 0 if it is no multiple. */
static double suffix_factor(const char *suffix)
{
    static const struct {
        const char *suffix;
        double factor;
    } multiples[] = {{"", 1},    {"k", 1e3},     {"K", 1e3},     {"M", 1e6},
                     {"G", 1e9}, {"Ki", 0x1p10}, {"Mi", 0x1p20}, {"Gi", 0x1p30}};
    for (size_t i = 0; i < COUNT_OF(multiples); i++)
        if (text_equal(suffix, multiples[i].suffix))
            return multiples[i].factor;
    struct unit_conversion unit;
    return unit_find(&unit, suffix) && text_equal(unit.unit, "B") ? unit.factor : 0;
}

bool benchmark_parse_size(double *out, const char *text, size_t length)
{
    char copy[32] = "";
    if (!length || length >= sizeof(copy) || !isdigit((unsigned char)*text))
        return false;
    memcpy(copy, text, length);
    if (strpbrk(copy, "xX")) /* strtod would take 0x10, which may be a width and a height */
        return false;
    char *suffix = NULL;
    const double number = strtod(copy, &suffix);
    const double factor = suffix_factor(suffix);
    *out = unit_convert(number, factor);
    return factor > 0 && isfinite(*out);
}

void benchmark_name_add_number(struct benchmark_name *name, struct benchmark_number number)
{
    if (name->number_count < BENCHMARK_NUMBERS_MAX)
        name->numbers[name->number_count++] = number;
}

bool benchmark_name_read_part(struct benchmark_number *out, const char *text, struct text_span part)
{
    size_t digits = part.start;
    while (digits < part.end && !strchr("=:", text[digits]))
        digits++;
    const bool is_assigned = digits < part.end;
    if (is_assigned)
        digits++;
    else
        for (digits = part.start; digits < part.end && !isdigit((unsigned char)text[digits]);)
            digits++;
    size_t key_length = digits - part.start;
    key_length -= key_length && strchr("=:-_", text[digits - 1]);
    *out = (struct benchmark_number){.hint = benchmark_size_hint(text + part.start, key_length),
                                     .digits = {digits, part.end}};
    /* The digits of sha256 and utf-8 are no parameter. */
    return (is_assigned || digits == part.start || out->hint == SIZE_HINT_LIKELY) &&
           benchmark_parse_size(&out->value, text + digits, part.end - digits);
}

void benchmark_name_split_path(struct benchmark_name *name, const char *const *options)
{
    const char *text = name->text;
    for (size_t at = strcspn(text, "/"); text[at];) {
        const struct text_span part = {at + 1, at + 1 + strcspn(text + at + 1, "/,")};
        struct benchmark_number number;
        if (!text_starts_with_one_of(text + part.start, options) &&
            benchmark_name_read_part(&number, text, part)) {
            const bool opens_list = text[at] == '/' && text[part.end] == ',';
            number.part = (struct text_span){at + opens_list, part.end + opens_list};
            benchmark_name_add_number(name, number);
        }
        at = part.end;
    }
}

static bool is_size_word(const char *text, struct text_span word)
{
    return benchmark_size_hint(text + word.start, word.end - word.start) == SIZE_HINT_LIKELY;
}

static struct text_span word_after(const char *text, size_t at)
{
    at += text[at] != '\0';
    return (struct text_span){at, at + strcspn(text + at, "/, ")};
}

/* A number alone among words may as well be a version or a case, so it needs a word beside it. */
void benchmark_name_split_words(struct benchmark_name *name)
{
    const char *text = name->text;
    struct text_span before = {0, strcspn(text, "/, ")};
    while (text[before.end]) {
        const struct text_span word = word_after(text, before.end);
        const bool follows_blank = text[before.end] == ' ';
        struct benchmark_number number;
        if (benchmark_name_read_part(&number, text, word)) {
            const bool is_part = text[before.end] == '/' && strchr("/,", text[word.end]);
            const bool is_bare = number.digits.start == word.start;
            const bool is_described =
                is_bare &&
                ((follows_blank && is_size_word(text, before)) ||
                 (text[word.end] == ' ' && is_size_word(text, word_after(text, word.end))));
            /* Among words, the mark keeps the name readable. */
            number.part =
                is_part ? (struct text_span){before.end, word.end} : (struct text_span){0};
            number.hint = is_described ? SIZE_HINT_LIKELY : number.hint;
            if (is_part || number.hint == SIZE_HINT_LIKELY)
                benchmark_name_add_number(name, number);
        }
        before = word;
    }
}

static void add_optional(struct buffer *out, const char *text)
{
    buffer_add_text(out, text ? text : "");
}

static void add_replaced(struct buffer *out, const char *text, struct text_span span,
                         const char *replacement)
{
    buffer_add(out, text, span.start);
    buffer_add_text(out, span.end > span.start ? replacement : "");
    buffer_add_text(out, text + span.end);
}

void benchmark_name_add_short(struct buffer *out, const struct benchmark_name *name, size_t size)
{
    add_optional(out, name->prefix);
    if (size == name->number_count) {
        buffer_add_text(out, name->text);
        return;
    }
    /* Among several numbers, only its place tells which one the size was. */
    const struct benchmark_number *number = &name->numbers[size];
    if ((name->number_count > 1 && number->hint != SIZE_HINT_LIKELY) || !number->part.end)
        add_replaced(out, name->text, number->digits, SIZE_MARK);
    else
        add_replaced(out, name->text, number->part, "");
}

void benchmark_name_add_long(struct buffer *out, const struct benchmark_name *name, size_t size)
{
    add_optional(out, name->long_prefix);
    add_replaced(out, name->text,
                 size < name->number_count ? name->numbers[size].digits : (struct text_span){0},
                 SIZE_MARK);
    add_optional(out, name->long_suffix);
}

size_t benchmark_name_choose_size(const struct benchmark_name *name)
{
    size_t size = 0;
    for (size_t i = 1; i < name->number_count; i++) {
        const struct benchmark_number *number = &name->numbers[i];
        const struct benchmark_number *best = &name->numbers[size];
        if (number->hint > best->hint ||
            (number->hint == best->hint && number->hint != SIZE_HINT_LIKELY &&
             number->value > best->value))
            size = i;
    }
    return size;
}
