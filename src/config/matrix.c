/* A job's matrix: its variables, its sizes, and ranges of either. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "config/config.h"
#include "config/scan.h"
#include "config/schema.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

struct size_range {
    int64_t from, to;
    int64_t step; /* 0 to multiply instead */
    double times;
};

enum { SIZES_MAX = 10000 };

/* Sizes come from the command line too, so the errors in parsing them name no place. */
static int size_parse(int64_t *out, const char *text)
{
    /* 1,000 in a list would otherwise pass as the sizes 1 and 0. */
    if (text[0] == '0' && isdigit((unsigned char)text[1]))
        return error_set("'%s' starts with a zero; write a thousand as 1000, 1_000 or 1e3", text);
    if (!number_parse_int(out, text) || *out < 0 || *out > (int64_t)NUMBER_EXACT_MAX)
        return error_set("expected a whole number from 0 to 2^53, such as 1000 or 1e6, not '%s'",
                         text);
    return 0;
}

static int size_parse_step(int64_t *out, const char *text)
{
    if (!number_parse_int(out, text) || *out < 1)
        return error_set("the step must be a whole number above 0, not '%s'", text);
    return 0;
}

static int size_parse_times(double *out, const char *text)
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

static int size_list_add_range(struct size_list *sizes, const struct size_range *range)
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

/* Adds one size, or a range such as "1..9+2". */
static int size_list_add_text(struct size_list *sizes, const char *text)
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

/* Sorts the sizes and drops repeats. Call it after the last addition. */
static void size_list_finish(struct size_list *sizes)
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

/* Passes on a result, with the place and the key put before a failure's message. */
static int locate(int result, const struct node *node, const char *key)
{
    return result < 0 ? error_prefix("%s:%zu: '%s'", node->path, node->line, key) : 0;
}

static int read_from(struct reading *reading, const struct node *value)
{
    return locate(size_parse(&reading->range->from, value->text), value, "from");
}

static int read_to(struct reading *reading, const struct node *value)
{
    return locate(size_parse(&reading->range->to, value->text), value, "to");
}

static int read_times(struct reading *reading, const struct node *value)
{
    return locate(size_parse_times(&reading->range->times, value->text), value, "times");
}

static int read_step(struct reading *reading, const struct node *value)
{
    return locate(size_parse_step(&reading->range->step, value->text), value, "step");
}

static const struct schema_key range_keys[] = {
    {"from", read_from, "the first value", SHAPE_NUMBER},
    {"to", read_to, "the value not to go past", SHAPE_NUMBER},
    {"times", read_times, "the factor from one value to the next; 2 by default", SHAPE_NUMBER},
    {"step", read_step, "the difference from one value to the next", SHAPE_NUMBER},
};

const struct schema schema_range = {range_keys, COUNT_OF(range_keys)};

static int read_range(struct size_list *out, const struct node *map, const char *name)
{
    struct size_range range = {.times = 2};
    struct reading reading = {.range = &range};
    char *place = xformat("in the range of '%s'", name);
    const int result = schema_read(&reading, &schema_range, map, place);
    free(place);
    if (result < 0)
        return result;
    if (!node_find(map, "from") || !node_find(map, "to"))
        return node_error(map, "the range of '%s' needs both 'from' and 'to'", name);
    if (node_find(map, "times") && node_find(map, "step"))
        return node_error(map, "the range of '%s' has both 'times' and 'step'; keep one", name);
    return locate(size_list_add_range(out, &range), map, name);
}

static int add_sizes(struct size_list *sizes, const struct node *item)
{
    if (item->kind == NODE_MAP)
        return read_range(sizes, item, "size");
    if (item->kind == NODE_LIST || strchr(item->text, ','))
        return node_mismatch(item, "size", "a number, a list such as [1000, 2000], or a range");
    return locate(size_list_add_text(sizes, item->text), item, "size");
}

static int read_sizes(struct size_list *sizes, const struct node *value)
{
    for (size_t i = 0; i < node_item_count(value); i++)
        if (add_sizes(sizes, node_item(value, i)) < 0)
            return ERROR_FAILED;
    size_list_finish(sizes);
    return 0;
}

static int read_numbers(struct config_variable *variable, const struct node *range)
{
    struct size_list numbers = {0};
    const int result = read_range(&numbers, range, variable->name);
    for (size_t i = 0; i < numbers.count; i++)
        strlist_take(&variable->values, xformat("%lld", (long long)numbers.items[i]));
    size_list_free(&numbers);
    return result;
}

static int read_values(struct config_variable *variable, const struct node *value)
{
    struct names seen = {0};
    int result = 0;
    for (size_t i = 0; i < node_item_count(value) && !result; i++) {
        const struct node *item = node_item(value, i);
        if (item->kind != NODE_TEXT || (item->is_plain && !*item->text))
            result = node_mismatch(item, variable->name, "a list of single values");
        else if (names_intern(&seen, item->text) != i)
            result = node_error(item, "'%s' has the value '%s' twice; remove one", variable->name,
                                item->text);
    }
    strlist_add_list(&variable->values, &seen.list);
    names_free(&seen);
    return result;
}

static int check_variable(const struct entry *entry)
{
    const struct node *key = entry->key;
    if (!scan_is_name(key->text))
        return node_error(key,
                          "'%s' cannot name a variable; use letters, digits and _, and start "
                          "with a letter",
                          key->text);
    if (text_equal(key->text, "root"))
        return node_error(key, "'root' is reserved for your working tree; choose another name");
    if (strcasecmp(key->text, "size") == 0 && !text_equal(key->text, "size"))
        return node_error(key, "'%s' would not be the x axis; did you mean 'size'?", key->text);
    if (node_is_null(entry->value) || !node_item_count(entry->value))
        return node_error(key, "'%s' has no values; give it some, or remove it", key->text);
    return 0;
}

static int read_variable(struct config_job *job, const struct entry *entry, size_t *combinations)
{
    struct config_variable *variable =
        ARRAY_PUSH(job->variables, job->variable_count, job->variable_capacity);
    variable->name = xstrdup(entry->key->text);
    const int result = entry->value->kind == NODE_MAP ? read_numbers(variable, entry->value)
                                                      : read_values(variable, entry->value);
    *combinations *= variable->values.count;
    if (!result && *combinations > COMBINATIONS_MAX)
        return node_error(entry->key,
                          "with '%s', the matrix of job '%s' has more than %d "
                          "combinations; take fewer values",
                          variable->name, job->name, COMBINATIONS_MAX);
    return result;
}

int schema_read_matrix(struct reading *reading, const struct node *matrix)
{
    if (matrix->kind != NODE_MAP && !node_is_null(matrix))
        return node_mismatch(matrix, "matrix", "a map such as {binary: [quick, heap]}");
    size_t combinations = 1;
    int result = 0;
    for (size_t i = 0; i < matrix->count && !result; i++) {
        const struct entry *entry = &matrix->entries[i];
        if (check_variable(entry) < 0)
            return ERROR_FAILED;
        names_intern(&reading->variables, entry->key->text);
        result = text_equal(entry->key->text, "size")
                     ? read_sizes(&reading->job->sizes, entry->value)
                     : read_variable(reading->job, entry, &combinations);
    }
    return result;
}
