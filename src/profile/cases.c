#include "profile/cases.h"

#include <cJSON.h>
#include <math.h>
#include <stdlib.h>

#include "profile/line_encoding.h"
#include "profile/tree_encoding.h"
#include "util/error.h"
#include "util/number.h"
#include "util/text.h"

static char *key_of(const char *name, double size)
{
    struct buffer key = {0};
    buffer_printf(&key, "%s ", isnan(size) ? "" : number_exact(size).text);
    text_add_valid(&key, name);
    return buffer_detach(&key);
}

struct benchmark_case *case_list_add(struct case_list *list, const char *name, double size,
                                     const char *filter)
{
    char *key = key_of(name, size);
    const size_t number = names_intern(&list->index, key);
    free(key);
    if (number == list->count)
        *ARRAY_PUSH(list->items, list->count, list->capacity) =
            (struct benchmark_case){xstrdup(name), size, xstrdup(filter)};
    return &list->items[number];
}

const struct benchmark_case *case_list_find(const struct case_list *list, const char *name,
                                            double size)
{
    char *key = key_of(name, size);
    size_t number = 0;
    const bool is_found = names_find(&number, &list->index, key);
    free(key);
    return is_found ? &list->items[number] : NULL;
}

void case_list_merge(struct case_list *list, const struct case_list *other)
{
    for (size_t i = 0; i < other->count; i++) {
        const struct benchmark_case *from = &other->items[i];
        struct benchmark_case *to = case_list_add(list, from->name, from->size, from->filter);
        if (to->tree.count)
            continue;
        call_tree_free(&to->tree);
        call_tree_copy(&to->tree, &from->tree);
        line_table_merge(&to->lines, &from->lines);
    }
}

void case_list_free(struct case_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i].name);
        free(list->items[i].filter);
        call_tree_free(&list->items[i].tree);
        line_table_free(&list->items[i].lines);
    }
    free(list->items);
    names_free(&list->index);
    *list = (struct case_list){0};
}

static void take_cases(struct profile *out, const struct case_list *cases, const char *name,
                       double size)
{
    const struct benchmark_case *largest = NULL;
    for (size_t i = 0; i < cases->count; i++) {
        const struct benchmark_case *item = &cases->items[i];
        if (!text_equal(item->name, name) || item->size > size || !item->tree.count)
            continue;
        line_table_merge(&out->lines, &item->lines);
        largest = largest && largest->size > item->size ? largest : item;
    }
    if (largest)
        call_tree_copy(&out->tree, &largest->tree);
}

/* The tree is of the largest size, so one for a smaller size is made from its lines. */
static void take_smaller_size(struct profile *out, const struct profile *profile, double size)
{
    struct line_table *lines = &out->lines;
    line_table_merge(lines, &profile->lines);
    line_table_keep_sizes(lines, -INFINITY, size);
    call_tree_set_cost(&out->tree, profile->tree.metric, profile->tree.unit);
    out->tree.sample_cost = profile->tree.sample_cost;
    for (size_t i = 0; i < lines->count; i++) {
        const uint32_t node = call_tree_child_named(
            &out->tree, CALL_NONE, lines->functions.list.items[lines->lines[i].function]);
        out->tree.nodes[node].self += line_table_costs(lines, i)[lines->size_count - 1];
    }
}

const struct profile *profile_focus(struct profile *scratch, const struct profile *profile,
                                    const char *name, double size)
{
    const struct line_table *lines = &profile->lines;
    *scratch = (struct profile){0};
    if (profile->cases.count)
        take_cases(scratch, &profile->cases, name, size);
    else if (lines->count && lines->sizes[lines->size_count - 1] > size)
        take_smaller_size(scratch, profile, size);
    else
        return profile;
    profile_header_copy(&scratch->header, &profile->header);
    for (size_t i = 0; i < profile->series_count; i++) {
        const struct series *from = &profile->series[i];
        if (!text_equal(from->name, name))
            continue;
        struct series *to = profile_series(scratch, from->name, from->metric, from->unit);
        series_free(to);
        series_copy(to, from);
    }
    return scratch;
}

static bool are_equal(const struct case_list *left, const struct case_list *right)
{
    bool is_equal = left->count == right->count;
    for (size_t i = 0; is_equal && i < left->count; i++) {
        const struct benchmark_case *a = &left->items[i], *b = &right->items[i];
        is_equal = text_equal(left->index.list.items[i], right->index.list.items[i]) &&
                   call_tree_equal(&a->tree, &b->tree) && line_table_equal(&a->lines, &b->lines);
    }
    return is_equal;
}

void cases_encode(struct json *json, struct buffer *columns, const struct profile *profile,
                  const struct profile *parent)
{
    if (!profile->cases.count)
        return;
    json_open_object(json, "cases");
    if (parent && are_equal(&profile->cases, &parent->cases)) {
        json_bool(json, "inherited", true);
        json_close_object(json);
        return;
    }
    json_open_array(json, "items");
    for (size_t i = 0; i < profile->cases.count; i++) {
        const struct benchmark_case *item = &profile->cases.items[i];
        const struct profile borrowed = {.tree = item->tree, .lines = item->lines};
        json_open_object(json, NULL);
        json_text(json, "name", item->name);
        json_number(json, "size", item->size);
        json_text(json, "filter", item->filter);
        tree_encode(json, columns, &borrowed, NULL);
        lines_encode(json, columns, &borrowed, NULL);
        json_close_object(json);
    }
    json_close_array(json);
    json_close_object(json);
}

int case_list_take(struct case_list *list, const char *name, double size, const char *filter,
                   struct profile *part)
{
    const struct line_table *lines = &part->lines;
    if (!name || !filter || isinf(size) || case_list_find(list, name, size))
        return error_set("each case needs a name and a filter, and may stand once at each size");
    /* The lines of one name's cases go into one table, whose sizes must be in order. */
    if (lines->count && (lines->size_count != 1 || (!isnan(size) && lines->sizes[0] != size) ||
                         isnan(size) != isnan(lines->sizes[0])))
        return error_set("the lines of its case %s are of another size", name);
    struct benchmark_case *item = case_list_add(list, name, size, filter);
    item->tree = part->tree;
    item->lines = part->lines;
    part->tree = (struct call_tree){0};
    part->lines = (struct line_table){0};
    return 0;
}

static int decode_case(struct case_list *cases, const cJSON *object, struct byte_reader *columns)
{
    struct profile part = {0};
    int result = tree_decode(&part, object, columns, NULL);
    if (result == 0)
        result = lines_decode(&part, object, columns, NULL);
    if (result == 0)
        result =
            case_list_take(cases, metadata_text(object, "name"), metadata_number(object, "size"),
                           metadata_text(object, "filter"), &part);
    profile_free(&part);
    return result;
}

int cases_decode(struct profile *out, const cJSON *metadata, struct byte_reader *columns,
                 const struct profile *parent)
{
    const cJSON *object = metadata_member(metadata, "cases");
    if (cJSON_IsTrue(metadata_member(object, "inherited"))) {
        if (!parent || !parent->cases.count)
            return error_set("its parent lacks the cases");
        case_list_merge(&out->cases, &parent->cases);
        return 0;
    }
    const cJSON *list = metadata_member(object, "items");
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        if (decode_case(&out->cases, item, columns) < 0)
            return ERROR_FAILED;
    return 0;
}
