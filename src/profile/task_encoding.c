#include "profile/task_encoding.h"

#include <cJSON.h>

#include "profile/task_builder.h"
#include "util/error.h"

enum { KIND_BITS = 4 };

static bool has_value(enum vertex_kind kind)
{
    return kind < VERTEX_ALLOCATE && kind != VERTEX_WAIT && kind != VERTEX_END;
}

static void write_sites(struct buffer *columns, const struct task_graph *graph)
{
    bytes_add_varint(columns, graph->site_count);
    for (size_t i = 0; i < graph->site_count; i++) {
        const struct task_site *site = &graph->sites[i];
        bytes_add_string(columns, task_graph_name(graph, site->function));
        bytes_add_string(columns, task_graph_name(graph, site->file));
        bytes_add_string(columns, task_graph_name(graph, site->text));
        bytes_add_varint(columns, site->line);
    }
}

static void write_step(struct buffer *columns, const struct task_step *step)
{
    bytes_add_varint(columns, (uint64_t)step->site << KIND_BITS | step->kind);
    if (has_value(step->kind))
        bytes_add_varint(columns, step->value);
    if (step->kind >= VERTEX_ALLOCATE) {
        bytes_add_varint(columns, (uint32_t)(step->access.block + 1));
        bytes_add_varint(columns, step->access.offset);
        bytes_add_varint(columns, step->access.count);
        bytes_add_varint(columns, step->access.element_size);
    }
}

void task_graph_encode(struct json *json, struct buffer *columns, const struct profile *profile,
                       const struct profile *parent)
{
    const struct task_graph *graph = profile->graph;
    if (!graph)
        return;
    json_open_object(json, "task_graph");
    if (parent && parent->graph == graph) {
        json_bool(json, "inherited", true);
    } else {
        write_sites(columns, graph);
        bytes_add_varint(columns, graph->activations[0].procedure);
        bytes_add_varint(columns, graph->vertex_count);
        for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
            const struct task_step step = task_graph_step(graph, vertex);
            write_step(columns, &step);
        }
    }
    json_close_object(json);
}

static uint32_t read_small(struct byte_reader *columns)
{
    const uint64_t value = bytes_read_varint(columns);
    columns->failed |= value > UINT32_MAX;
    return (uint32_t)value;
}

static void read_sites(struct task_builder *builder, struct byte_reader *columns)
{
    const size_t count = bytes_read_count(columns);
    for (size_t i = 0; i < count && !columns->failed; i++) {
        const char *function = bytes_read_string(columns);
        const char *file = bytes_read_string(columns);
        const char *text = bytes_read_string(columns);
        const uint32_t line = read_small(columns);
        columns->failed |= task_builder_site(builder, function, file, line, text) != i;
    }
}

static struct task_step read_step(struct byte_reader *columns)
{
    const uint32_t head = read_small(columns);
    struct task_step step = {.kind = head & ((1U << KIND_BITS) - 1), .site = head >> KIND_BITS};
    if (has_value(step.kind))
        step.value = bytes_read_varint(columns);
    if (step.kind >= VERTEX_ALLOCATE) {
        step.access.block = read_small(columns) - 1;
        step.access.offset = bytes_read_varint(columns);
        step.access.count = bytes_read_varint(columns);
        step.access.element_size = read_small(columns);
    }
    return step;
}

int task_graph_decode(struct profile *out, const cJSON *metadata, struct byte_reader *columns,
                      const struct profile *parent)
{
    const cJSON *object = metadata_member(metadata, "task_graph");
    if (!object)
        return 0;
    if (cJSON_IsTrue(metadata_member(object, "inherited"))) {
        out->graph = task_graph_share(parent ? parent->graph : NULL);
        return out->graph ? 0 : error_set("its parent lacks the task graph");
    }
    struct task_builder builder;
    task_builder_start(&builder);
    read_sites(&builder, columns);
    task_builder_begin(&builder, read_small(columns));
    for (size_t left = bytes_read_count(columns); left && !columns->failed && !builder.trouble;
         left--) {
        const struct task_step step = read_step(columns);
        task_builder_step(&builder, &step);
    }
    if (columns->failed)
        builder.trouble = "is malformed";
    return task_builder_finish(&out->graph, &builder);
}
