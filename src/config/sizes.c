#include "config/sizes.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "util/error.h"
#include "util/number.h"

enum { SIZES_MAX = 10000 };

int size_parse(int64_t *out, const char *text)
{
    /* 1,000 in a list would otherwise pass as the sizes 1 and 0. */
    if (text[0] == '0' && isdigit((unsigned char)text[1]))
        return error_set("'%s' starts with a zero; write a thousand as 1000, 1_000 or 1e3", text);
    if (!number_parse_int(out, text) || *out < 0 || *out > (int64_t)NUMBER_EXACT_MAX)
        return error_set("expected a whole number from 0 to 2^53, such as 1000 or 1e6, not '%s'",
                         text);
    return 0;
}

int size_parse_step(int64_t *out, const char *text)
{
    if (!number_parse_int(out, text) || *out < 1)
        return error_set("the step must be a whole number above 0, not '%s'", text);
    return 0;
}

int size_parse_times(double *out, const char *text)
{
    if (!number_parse_real(out, text) || *out <= 1)
        return error_set("the factor must be a number above 1, not '%s'", text);
    return 0;
}

static int add_size(struct size_list *sizes, int64_t size)
{
    if (sizes->count == SIZES_MAX)
        return error_set("more than %d values; take fewer, or larger steps", SIZES_MAX);
    *ARRAY_PUSH(sizes->items, sizes->count, sizes->capacity) = size;
    return 0;
}

static int add_multiples(struct size_list *sizes, const struct size_range *range)
{
    if (range->from == 0)
        return error_set("a range that multiplies cannot start at 0; start at 1, or give a step");
    if (log((double)range->to / (double)range->from) / log(range->times) > SIZES_MAX)
        return error_set("more than %d values; take a larger factor", SIZES_MAX);
    int64_t previous = 0;
    for (int power = 0; previous < range->to; power++) {
        const double size = round((double)range->from * pow(range->times, power));
        if (size > (double)range->to)
            break;
        if ((int64_t)size != previous && add_size(sizes, (int64_t)size) < 0)
            return ERROR_FAILED;
        previous = (int64_t)size;
    }
    return 0;
}

int size_list_add_range(struct size_list *sizes, const struct size_range *range)
{
    if (range->from > range->to)
        return error_set("the range runs backwards, from %lld to %lld; swap its ends",
                         (long long)range->from, (long long)range->to);
    if (!range->step)
        return add_multiples(sizes, range);
    for (int64_t i = 0; i <= (range->to - range->from) / range->step; i++)
        if (add_size(sizes, range->from + i * range->step) < 0)
            return ERROR_FAILED;
    return 0;
}

static char *copy_trimmed(const char *text, const char *end)
{
    while (text < end && isspace((unsigned char)*text))
        text++;
    while (text < end && isspace((unsigned char)end[-1]))
        end--;
    return xstrndup(text, (size_t)(end - text));
}

/* The + or * of a range, or else its end. The + of 1e+6 is neither. */
static const char *find_operator(const char *at)
{
    while (*at && *at != '*' && (*at != '+' || at[-1] == 'e' || at[-1] == 'E'))
        at++;
    return at;
}

static int add_written_range(struct size_list *sizes, const char *text, const char *dots)
{
    const char *sign = find_operator(dots + 2);
    char *from = copy_trimmed(text, dots);
    char *to = copy_trimmed(dots + 2, sign);
    char *amount = copy_trimmed(sign + (*sign != '\0'), sign + strlen(sign));
    struct size_range range = {.times = 2};
    const bool failed = size_parse(&range.from, from) < 0 || size_parse(&range.to, to) < 0 ||
                        (*sign == '+' && size_parse_step(&range.step, amount) < 0) ||
                        (*sign == '*' && size_parse_times(&range.times, amount) < 0);
    free(from);
    free(to);
    free(amount);
    return failed ? ERROR_FAILED : size_list_add_range(sizes, &range);
}

int size_list_add_text(struct size_list *sizes, const char *text)
{
    const char *dots = strstr(text, "..");
    if (dots)
        return add_written_range(sizes, text, dots);
    int64_t size = 0;
    char *digits = copy_trimmed(text, text + strlen(text));
    const int result = size_parse(&size, digits);
    free(digits);
    if (result < 0)
        return result;
    return add_size(sizes, size);
}

static int compare_sizes(const void *left, const void *right)
{
    const int64_t first = *(const int64_t *)left;
    const int64_t second = *(const int64_t *)right;
    return (first > second) - (first < second);
}

void size_list_finish(struct size_list *sizes)
{
    if (!sizes->count)
        return;
    qsort(sizes->items, sizes->count, sizeof(*sizes->items), compare_sizes);
    size_t kept = 1;
    for (size_t i = 1; i < sizes->count; i++)
        if (sizes->items[i] != sizes->items[kept - 1])
            sizes->items[kept++] = sizes->items[i];
    sizes->count = kept;
}

int size_list_parse(struct size_list *out, const char *text)
{
    *out = (struct size_list){0};
    struct strlist parts = {0};
    strlist_split(&parts, text, strlen(text), ',');
    int result = parts.count ? 0 : error_set("expected sizes such as 1000,2000 or 1000..64000");
    for (size_t i = 0; i < parts.count && !result; i++)
        result = size_list_add_text(out, parts.items[i]);
    strlist_free(&parts);
    if (result < 0)
        size_list_free(out);
    size_list_finish(out);
    return result;
}

void size_list_free(struct size_list *sizes)
{
    free(sizes->items);
    *sizes = (struct size_list){0};
}
