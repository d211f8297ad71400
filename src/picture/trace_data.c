/* What trace_panel.js reads. Parts and steps are rows, whose texts are numbers in one table. */
#include "picture/trace_figure.h"

#include <inttypes.h>
#include <stdlib.h>

#include "tasks/words.h"

struct writer {
    struct json *json;
    const struct trace_layout *layout;
    const struct scheme_chart *chart;
    struct names texts;
};

/* Frees `text`. */
static void add_text(struct writer *writer, char *text)
{
    json_int(writer->json, NULL, (int64_t)names_intern(&writer->texts, text));
    free(text);
}

static void add_number(const struct writer *writer, uint32_t number)
{
    json_int(writer->json, NULL, number == TASK_NONE ? -1 : (int64_t)number);
}

static uint32_t row_of(const struct writer *writer, uint32_t vertex)
{
    const struct scheme_chart *chart = writer->chart;
    return chart ? chart->row_of[chart->scheme.node_of[vertex]] : TASK_NONE;
}

static uint32_t start_row_of(const struct writer *writer, uint32_t vertex)
{
    const struct scheme_chart *chart = writer->chart;
    return chart ? chart->row_of[chart->scheme.nodes[chart->scheme.node_of[vertex]].start]
                 : TASK_NONE;
}

/* The rows of the chart that have vertices in a folded part, four to a hexadecimal digit. */
static char *list_rows(const struct writer *writer, const struct outline_part *part)
{
    if (!writer->chart || part->step_count)
        return xstrdup("0");
    const struct task_vertex *vertices = writer->layout->outline->graph->vertices;
    uint8_t digits[SCHEME_ROWS_MAX / 4] = {0};
    for (uint32_t vertex = part->first; vertex <= part->last; vertex++) {
        const uint32_t rows[] = {row_of(writer, vertex), vertices[vertex].kind == VERTEX_FORK
                                                             ? start_row_of(writer, vertex + 1)
                                                             : TASK_NONE};
        for (size_t i = 0; i < COUNT_OF(rows); i++)
            if (rows[i] != TASK_NONE)
                digits[rows[i] / 4] |= (uint8_t)(1U << rows[i] % 4);
    }
    struct buffer text = {0};
    for (size_t i = 0; i < (writer->chart->row_count + 3) / 4; i++)
        buffer_add_char(&text, "0123456789abcdef"[digits[i]]);
    return buffer_detach(&text);
}

/* "in NextLayer at src/heat.c:42", and then the source line. */
static void add_site(struct writer *writer, uint32_t number)
{
    const struct task_graph *graph = writer->layout->outline->graph;
    const struct task_site *site = &graph->sites[number];
    char *function = task_words_name(graph, site->function);
    char *file = task_words_name(graph, site->file);
    struct buffer place = {0};
    buffer_printf(&place, "%s%s%s", function, *function && *file ? " at " : "", file);
    if (site->line)
        buffer_printf(&place, ":%" PRIu32, site->line);
    add_text(writer, buffer_detach(&place));
    add_text(writer, task_words_name(graph, site->text));
    free(file);
    free(function);
}

static void add_step(struct writer *writer, const struct outline_part *part, uint32_t number)
{
    const struct outline *outline = writer->layout->outline;
    const struct outline_step *step = &outline->steps[number];
    const struct step_place *place = &writer->layout->steps[number];
    const uint32_t last =
        step->vertex == TASK_NONE ? outline->parts[step->part].last_own : step->vertex;
    json_open_array(writer->json, NULL);
    add_number(writer, step->part);
    add_number(writer, place->starts_line);
    add_number(writer, task_path_goes_on(outline->path, outline->graph, last));
    if (step->vertex != TASK_NONE) {
        const struct task_vertex *at = &outline->graph->vertices[step->vertex];
        add_number(writer, step->vertex);
        add_number(writer, at->kind);
        json_number(writer->json, NULL, place->width);
        add_number(writer, place->join == TASK_NONE ? TASK_NONE : place->join - part->first_step);
        add_number(writer, outline->path->is_critical[step->vertex]);
        add_number(writer, row_of(writer, step->vertex));
        add_site(writer, at->site);
        if (at->kind == VERTEX_SEGMENT)
            json_number(writer->json, NULL, (double)at->value);
        else
            add_text(writer, task_words_vertex(outline->graph, step->vertex));
        if (vertex_is_access(at)) {
            const struct task_access *access = &outline->graph->accesses[at->value];
            add_number(writer, access->block);
            json_number(writer->json, NULL, (double)access->offset);
        }
    }
    json_close_array(writer->json);
}

static void add_part(struct writer *writer, uint32_t number)
{
    const struct outline *outline = writer->layout->outline;
    const struct task_graph *graph = outline->graph;
    const struct outline_part *part = &outline->parts[number];
    const struct part_place *place = &writer->layout->parts[number];
    const uint32_t activation = graph->vertices[part->first].activation;
    json_open_array(writer->json, NULL);
    add_text(writer, trace_figure_part_classes(outline, number));
    add_text(writer, xstrdup(place->name));
    add_text(writer, xstrdup(place->note));
    add_text(writer, list_rows(writer, part));
    add_site(writer, part->is_stretch ? graph->vertices[part->first].site
                                      : graph->activations[activation].procedure);
    json_number(writer->json, NULL, place->name_width);
    json_number(writer->json, NULL, place->label_width);
    json_number(writer->json, NULL, (double)part->critical);
    const uint32_t numbers[] = {activation,
                                part->first,
                                part->last,
                                part->is_stretch ? TASK_NONE : start_row_of(writer, part->first),
                                part->is_stretch,
                                place->is_flat,
                                place->is_open,
                                outline->path->is_critical[part->first],
                                outline->path->is_critical[part->last]};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        add_number(writer, numbers[i]);
    json_open_array(writer->json, NULL);
    for (uint32_t i = 0; i < part->step_count; i++)
        add_step(writer, part, part->first_step + i);
    json_close_array(writer->json);
    json_close_array(writer->json);
}

static void add_row(struct writer *writer, uint32_t number)
{
    const struct scheme_node *node = &writer->chart->scheme.nodes[number];
    json_open_array(writer->json, NULL);
    add_text(writer, xstrdup(scheme_kind_name(node->kind)));
    add_site(writer, node->site);
    add_number(writer, node->count);
    json_number(writer->json, NULL, (double)node->work);
    json_number(writer->json, NULL, (double)node->critical);
    json_close_array(writer->json);
}

void trace_figure_write(struct json *json, const struct trace_layout *layout,
                        const struct scheme_chart *chart)
{
    struct writer writer = {json, layout, chart};
    json_open_object(json, NULL);
    json_number(json, "span", (double)layout->outline->path->span);
    json_open_array(json, "kinds");
    for (enum vertex_kind kind = 0; kind < VERTEX_KINDS; kind++) {
        json_open_object(json, NULL);
        json_text(json, "name", vertex_kind_name(kind));
        json_text(json, "shape", trace_figure_shape(kind));
        json_close_object(json);
    }
    json_close_array(json);
    json_open_object(json, "markers");
    json_text(json, "open", trace_figure_marker(true, true));
    json_text(json, "closed", trace_figure_marker(false, true));
    json_text(json, "folded", trace_figure_marker(false, false));
    json_close_object(json);
    json_open_array(json, "parts");
    for (uint32_t i = 0; i < layout->outline->part_count; i++)
        add_part(&writer, i);
    json_close_array(json);
    json_open_array(json, "rows");
    for (size_t i = 0; chart && i < chart->row_count; i++)
        add_row(&writer, chart->rows[i].node);
    json_close_array(json);
    json_strings(json, "texts", &writer.texts.list);
    json_close_object(json);
    names_free(&writer.texts);
}
