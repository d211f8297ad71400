/* A job's matrix: its variables, its sizes, and ranges of either. */
#include <stdlib.h>
#include <strings.h>

#include "config/scan.h"
#include "config/schema.h"
#include "config/sizes.h"
#include "util/text.h"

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
