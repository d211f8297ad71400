#include "profile/tree_encoding.h"

#include <cJSON.h>
#include <stdlib.h>

#include "profile/column.h"
#include "profile/sampling_error.h"
#include "util/error.h"

static void write_nodes(struct buffer *columns, const struct call_tree *tree)
{
    double *column = xcalloc(tree->count, sizeof(*column));
    bytes_add_varint(columns, tree->functions.list.count);
    for (size_t i = 0; i < tree->functions.list.count; i++)
        bytes_add_string(columns, tree->functions.list.items[i]);
    bytes_add_varint(columns, tree->count);
    for (size_t i = 0; i < tree->count; i++) {
        bytes_add_varint(columns,
                         tree->nodes[i].parent == CALL_NONE ? 0 : i - tree->nodes[i].parent);
        bytes_add_varint(columns, tree->nodes[i].function);
        column[i] = tree->nodes[i].calls;
    }
    column_write(columns, column, tree->count);
    for (size_t i = 0; i < tree->count; i++)
        column[i] = tree->nodes[i].self;
    column_write(columns, column, tree->count);
    free(column);
}

/* Starts wrap around, so that any two have a difference. */
static void write_calls(struct buffer *columns, const struct call_log *log)
{
    uint64_t previous = 0;
    bytes_add_varint(columns, log->count);
    for (size_t i = 0; i < log->count; i++) {
        bytes_add_varint(columns, log->items[i].node);
        bytes_add_signed(columns, (int64_t)((uint64_t)log->items[i].start_ns - previous));
        bytes_add_signed(columns, log->items[i].duration_ns);
        previous = (uint64_t)log->items[i].start_ns;
    }
}

void tree_encode(struct json *json, struct buffer *columns, const struct profile *profile,
                 const struct profile *parent)
{
    const struct call_tree *tree = &profile->tree;
    if (!tree->count)
        return;
    json_open_object(json, "call_tree");
    if (parent && call_tree_equal(tree, &parent->tree) &&
        call_log_equal(&profile->calls, &parent->calls)) {
        json_bool(json, "inherited", true);
    } else {
        json_text(json, "metric", tree->metric);
        json_text(json, "unit", tree->unit);
        json_bool(json, "lacks_calls", tree->lacks_calls);
        json_bool(json, "sampled", tree->is_sampled);
        if (tree->is_distorted)
            json_bool(json, "distorted", true);
        if (tree->sample_cost > 0)
            json_number(json, "sample_cost", tree->sample_cost);
        write_nodes(columns, tree);
        write_calls(columns, &profile->calls);
    }
    json_close_object(json);
}

static void read_nodes(struct call_tree *tree, struct byte_reader *columns)
{
    const size_t name_count = bytes_read_count(columns);
    for (size_t i = 0; i < name_count && !columns->failed; i++)
        columns->failed |= names_intern(&tree->functions, bytes_read_string(columns)) != i;
    const size_t count = bytes_read_count(columns);
    for (size_t i = 0; i < count && !columns->failed; i++) {
        const uint64_t distance = bytes_read_varint(columns);
        const uint64_t function = bytes_read_varint(columns);
        columns->failed |= distance > i || function >= name_count ||
                           call_tree_child(tree, distance ? (uint32_t)(i - distance) : CALL_NONE,
                                           (uint32_t)function) != i;
    }
    double *calls = column_read(columns, count);
    double *self = column_read(columns, count);
    for (size_t i = 0; calls && self && i < count; i++) {
        tree->nodes[i].calls = calls[i];
        tree->nodes[i].self = self[i];
    }
    free(calls);
    free(self);
}

static void read_calls(struct call_log *log, const struct call_tree *tree,
                       struct byte_reader *columns)
{
    uint64_t start = 0;
    const size_t count = bytes_read_count(columns);
    for (size_t i = 0; i < count && !columns->failed; i++) {
        const uint64_t node = bytes_read_varint(columns);
        start += (uint64_t)bytes_read_signed(columns);
        const int64_t duration = bytes_read_signed(columns);
        columns->failed |= node >= tree->count || duration < 0 || count > CALL_LOG_MAX ||
                           !call_log_may_add(log, tree, (uint32_t)node);
        *ARRAY_PUSH(log->items, log->count, log->capacity) =
            (struct call_record){(uint32_t)node, (int64_t)start, duration};
    }
}

int tree_decode(struct profile *out, const cJSON *metadata, struct byte_reader *columns,
                const struct profile *parent)
{
    const cJSON *object = metadata_member(metadata, "call_tree");
    if (!object)
        return 0;
    if (cJSON_IsTrue(metadata_member(object, "inherited"))) {
        if (!parent || !parent->tree.count)
            return error_set("its parent lacks the call tree");
        call_tree_copy(&out->tree, &parent->tree);
        call_log_copy(&out->calls, &parent->calls);
        return 0;
    }
    call_tree_set_cost(&out->tree, metadata_text(object, "metric"), metadata_text(object, "unit"));
    out->tree.lacks_calls = cJSON_IsTrue(metadata_member(object, "lacks_calls"));
    out->tree.is_sampled = cJSON_IsTrue(metadata_member(object, "sampled"));
    out->tree.is_distorted = cJSON_IsTrue(metadata_member(object, "distorted"));
    out->tree.sample_cost = sampling_read_cost(metadata_member(object, "sample_cost"));
    read_nodes(&out->tree, columns);
    read_calls(&out->calls, &out->tree, columns);
    return columns->failed || !out->tree.metric || !out->tree.unit
               ? error_set("its call tree is malformed")
               : 0;
}
