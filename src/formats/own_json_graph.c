#include "formats/own_json_graph.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "profile/task_builder.h"
#include "util/error.h"
#include "util/number.h"

/* A vertex is one text and no list, since the parser's memory and limit go by values. */
enum { VERTEX_NUMBERS_MAX = 5, VERTEX_TEXT_MAX = 128 };

static const char *const operands[VERTEX_KINDS] = {
    [VERTEX_SEGMENT] = "SITE NS",
    [VERTEX_FORK] = "SITE PROCEDURE",
    [VERTEX_WAIT] = "SITE",
    [VERTEX_GROUP_WAIT] = "SITE [FIRST]",
    [VERTEX_CHOICE] = "SITE BRANCH",
    [VERTEX_END] = "SITE",
    [VERTEX_ALLOCATE] = "SITE OFFSET COUNT SIZE [BLOCK]",
    [VERTEX_FREE] = "SITE OFFSET COUNT SIZE [BLOCK]",
    [VERTEX_READ] = "SITE OFFSET COUNT SIZE [BLOCK]",
    [VERTEX_WRITE] = "SITE OFFSET COUNT SIZE [BLOCK]",
};

/* Returns how many of them the step needs. An optional one is left out where it is TASK_NONE. */
static size_t list_numbers(uint64_t numbers[VERTEX_NUMBERS_MAX], const struct task_step *step)
{
    numbers[0] = step->site;
    if (step->kind >= VERTEX_ALLOCATE) {
        numbers[1] = step->access.offset;
        numbers[2] = step->access.count;
        numbers[3] = step->access.element_size;
        numbers[4] = step->access.block;
        return step->access.block == TASK_NONE ? 4 : 5;
    }
    numbers[1] = step->value;
    const bool has_no_value = step->kind == VERTEX_WAIT || step->kind == VERTEX_END ||
                              (step->kind == VERTEX_GROUP_WAIT && step->value == TASK_NONE);
    return has_no_value ? 1 : 2;
}

static void write_vertex(struct json *json, const struct task_step *step)
{
    uint64_t numbers[VERTEX_NUMBERS_MAX];
    const size_t count = list_numbers(numbers, step);
    char text[VERTEX_TEXT_MAX];
    size_t length = (size_t)snprintf(text, sizeof(text), "%s", vertex_kind_name(step->kind));
    for (size_t i = 0; i < count; i++)
        length += (size_t)snprintf(text + length, sizeof(text) - length, " %" PRIu64, numbers[i]);
    json_text(json, NULL, text);
}

void own_json_write_graph(struct json *json, const char *key, const struct task_graph *graph)
{
    json_open_object(json, key);
    json_open_array(json, "sites");
    for (size_t i = 0; i < graph->site_count; i++) {
        const struct task_site *site = &graph->sites[i];
        json_open_object(json, NULL);
        json_text(json, "function", task_graph_name(graph, site->function));
        json_text(json, "file", task_graph_name(graph, site->file));
        json_int(json, "line", site->line);
        json_text(json, "text", task_graph_name(graph, site->text));
        json_close_object(json);
    }
    json_close_array(json);
    json_int(json, "root", graph->activations[0].procedure);
    json_open_array(json, "vertices");
    for (uint32_t vertex = 0; vertex < graph->vertex_count; vertex++) {
        const struct task_step step = task_graph_step(graph, vertex);
        write_vertex(json, &step);
    }
    json_close_array(json);
    json_close_object(json);
}

static bool is_small(double number)
{
    return number_is_whole(number) && number >= 0 && number <= UINT32_MAX;
}

static int read_site(struct task_builder *builder, const struct json_file *file, const cJSON *item)
{
    const size_t number = builder->graph->site_count;
    const char *function = json_member_text(item, "function");
    const char *path = json_member_text(item, "file");
    const double line = json_member_number(item, "line");
    if (!function || !path || !is_small(line))
        return json_file_error(file, item, "site %zu needs a 'function', a 'file' and a 'line'",
                               number);
    const uint32_t site =
        task_builder_site(builder, function, path, (uint32_t)line, json_member_text(item, "text"));
    if (builder->trouble)
        return json_file_error(file, item, "the task graph %s", builder->trouble);
    return site == number
               ? 0
               : json_file_error(file, item, "site %zu repeats site %" PRIu32, number, site);
}

/* Returns the rest of the text, or NULL. */
static const char *parse_kind(enum vertex_kind *kind, const char *text)
{
    const size_t length = strcspn(text, " ");
    for (*kind = 0; *kind < VERTEX_KINDS; ++*kind)
        if (!strncmp(vertex_kind_name(*kind), text, length) && !vertex_kind_name(*kind)[length])
            return text + length;
    return NULL;
}

static bool parse_operands(struct task_step *step, const char *text)
{
    uint64_t numbers[VERTEX_NUMBERS_MAX] = {0, TASK_NONE, 0, 0, TASK_NONE};
    size_t count = 0;
    for (char *end = NULL; *(text += strspn(text, " ")); text = end) {
        if (count == VERTEX_NUMBERS_MAX || *text < '0' || *text > '9')
            return false;
        numbers[count++] = strtoull(text, &end, 10);
    }
    if (numbers[0] > UINT32_MAX || numbers[3] > UINT32_MAX || numbers[4] > UINT32_MAX)
        return false;
    step->site = (uint32_t)numbers[0];
    step->value = numbers[1];
    step->access =
        (struct task_access){numbers[1], numbers[2], (uint32_t)numbers[4], (uint32_t)numbers[3]};
    return count == list_numbers(numbers, step);
}

static int read_vertex(struct task_builder *builder, const struct json_file *file,
                       const cJSON *item)
{
    const size_t number = builder->graph->vertex_count;
    struct task_step step = {0};
    const char *rest = cJSON_IsString(item) ? parse_kind(&step.kind, item->valuestring) : NULL;
    if (!rest)
        return json_file_error(file, item,
                               "vertex %zu must be a text that begins with its kind, "
                               "as in \"segment 0 1500\"",
                               number);
    if (!parse_operands(&step, rest))
        return json_file_error(file, item, "vertex %zu must be \"%s %s\", in whole numbers", number,
                               vertex_kind_name(step.kind), operands[step.kind]);
    task_builder_step(builder, &step);
    return builder->trouble ? json_file_error(file, item, "at vertex %zu, the task graph %s",
                                              number, builder->trouble)
                            : 0;
}

static int read_parts(struct task_builder *builder, const struct json_file *file,
                      const cJSON *object)
{
    const cJSON *sites = json_member(object, "sites");
    const cJSON *vertices = json_member(object, "vertices");
    const double root = json_member_number(object, "root");
    if (!cJSON_IsArray(sites) || !cJSON_IsArray(vertices))
        return json_file_error(file, object,
                               "the task graph needs lists of 'sites' and 'vertices'");
    for (const cJSON *item = json_first(sites); item; item = item->next)
        if (read_site(builder, file, item) < 0)
            return ERROR_FAILED;
    if (!is_small(root) || root >= (double)builder->graph->site_count)
        return json_file_error(file, object, "the task graph's 'root' is no index of 'sites'");
    task_builder_begin(builder, (uint32_t)root);
    for (const cJSON *item = json_first(vertices); item; item = item->next)
        if (read_vertex(builder, file, item) < 0)
            return ERROR_FAILED;
    return builder->current == TASK_NONE
               ? 0
               : json_file_error(file, vertices, "the task graph stops before the program's end");
}

int own_json_read_graph(struct task_graph **out, const struct json_file *file, const cJSON *object)
{
    struct task_builder builder;
    task_builder_start(&builder);
    if (read_parts(&builder, file, object) == 0)
        return task_builder_finish(out, &builder);
    task_builder_abandon(&builder);
    return ERROR_FAILED;
}
