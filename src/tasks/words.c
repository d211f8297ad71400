#include "tasks/words.h"

#include <inttypes.h>
#include <stdlib.h>

#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

enum { TEXT_CHARACTERS_MAX = 160, EXACT_COUNT_MAX = 99999 };

static char *tidy(const char *text)
{
    struct buffer out = {0};
    text += strspn(text, " \t");
    const char *end = text;
    for (size_t i = 0; *end && i < TEXT_CHARACTERS_MAX; i++)
        text_next_char(&end);
    char *start = xstrndup(text, (size_t)(end - text));
    text_add_clean(&out, start);
    free(start);
    buffer_add_text(&out, *end ? "…" : "");
    return buffer_detach(&out);
}

static struct number_text count_text(uint64_t count)
{
    return count > EXACT_COUNT_MAX ? number_human((double)count, "count")
                                   : number_exact((double)count);
}

/* Frees `name`. */
static char *join(const char *before, char *name)
{
    char *text = xformat("%s%s", before, name);
    free(name);
    return text;
}

char *task_words_name(const struct task_graph *graph, uint32_t name)
{
    return tidy(task_graph_name(graph, name));
}

char *task_words_place(const struct task_graph *graph, uint32_t site)
{
    const struct task_site *at = &graph->sites[site];
    const char *path = task_graph_name(graph, at->file);
    if (!*path)
        return task_words_name(graph, at->function);
    char *file = tidy(path_base(path));
    char *place = at->line ? xformat("%s:%" PRIu32, file, at->line) : xstrdup(file);
    free(file);
    return place;
}

char *task_words_vertex(const struct task_graph *graph, uint32_t vertex)
{
    const struct task_vertex *at = &graph->vertices[vertex];
    const char *kind = vertex_kind_name(at->kind);
    if (at->kind == VERTEX_SEGMENT)
        return xformat("segment of %s", number_human((double)at->value, "ns").text);
    if (at->kind == VERTEX_FORK)
        return join("fork of ",
                    task_words_name(graph, task_graph_procedure(graph, (uint32_t)at->value)));
    if (at->kind == VERTEX_CHOICE)
        return at->value > 1 ? xformat("choice: %" PRIu64, at->value)
                             : xformat("choice: %s", at->value ? "yes" : "no");
    if (vertex_is_access(at)) {
        const struct task_access *access = &graph->accesses[at->value];
        return xformat("%s %" PRIu64 " × %" PRIu32 " B", kind, access->count, access->element_size);
    }
    size_t count = 0;
    for (uint32_t joined = task_graph_joined(graph, vertex); joined != TASK_NONE;
         joined = graph->activations[joined].next_joined)
        count++;
    if (at->kind == VERTEX_END && !count)
        return xstrdup(kind);
    return xformat("%s%s for %zu activation%s", kind, at->kind == VERTEX_END ? ", waiting" : "",
                   count, text_plural(count));
}

char *task_words_part(const struct outline *outline, uint32_t number)
{
    const struct task_graph *graph = outline->graph;
    const struct outline_part *part = &outline->parts[number];
    if (!part->is_stretch)
        return task_words_name(
            graph, task_graph_procedure(graph, graph->vertices[part->first].activation));
    if (!part->own_forks)
        return xformat("%s step%s", count_text(part->own_vertices).text,
                       text_plural(part->own_vertices));
    char *callee =
        part->callee == TASK_NONE ? xstrdup("fork") : task_words_name(graph, part->callee);
    char *text = xformat("%s × %s", count_text(part->own_forks).text, callee);
    free(callee);
    return text;
}

char *task_words_part_figures(const struct outline_part *part)
{
    struct buffer text = {0};
    buffer_add_text(&text, number_human((double)part->work, "ns").text);
    if (part->forks > part->left_running)
        buffer_printf(&text, " · %s inside", count_text(part->forks).text);
    if (part->left_running)
        buffer_printf(&text, " · %s left running", count_text(part->left_running).text);
    return buffer_detach(&text);
}

char *task_words_part_option(const struct outline *outline, uint32_t number)
{
    const struct outline_part *part = &outline->parts[number];
    return part->is_stretch
               ? xformat("--vertices %" PRIu32 "-%" PRIu32, part->first, part->last)
               : xformat("--activation %" PRIu32, outline->graph->vertices[part->first].activation);
}

char *task_words_node(const struct task_graph *graph, const struct scheme *scheme, uint32_t number)
{
    const struct scheme_node *node = &scheme->nodes[number];
    const struct task_site *site = &graph->sites[node->site];
    if (node->kind == SCHEME_START)
        return task_words_name(graph, site->function);
    if (node->vertex_kind == VERTEX_SEGMENT)
        return xstrdup("");
    if (node->kind != SCHEME_END && *task_graph_name(graph, site->text))
        return task_words_name(graph, site->text);
    if (node->kind == SCHEME_CALL)
        return join("call ", task_words_name(
                                 graph, graph->sites[scheme->nodes[node->callee].site].function));
    return xstrdup(vertex_kind_name(node->vertex_kind));
}

char *task_words_node_figures(const struct task_graph *graph, const struct scheme_node *node)
{
    struct buffer text = {0};
    const bool is_plain = node->kind == SCHEME_ACTION && node->vertex_kind == VERTEX_SEGMENT;
    if (!is_plain && node->kind != SCHEME_END) {
        char *place = task_words_place(graph, node->site);
        buffer_printf(&text, "%s%s", place, *place ? " · " : "");
        free(place);
    }
    buffer_printf(&text, "×%s", count_text(node->count).text);
    if (node->kind == SCHEME_START || node->kind == SCHEME_ACTION)
        buffer_printf(&text, " · %s", number_human((double)node->work, "ns").text);
    return buffer_detach(&text);
}

char *task_words_edge(const struct scheme *scheme, const struct scheme_edge *edge)
{
    const struct scheme_node *from = &scheme->nodes[edge->from];
    const struct number_text count = count_text(edge->count);
    if (edge->branch == TASK_NONE)
        return from->edge_count > 1 ? xformat("×%s", count.text) : xstrdup("");
    if (scheme->edges[from->first_edge + from->edge_count - 1].branch <= 1)
        return xformat("%s ×%s", edge->branch ? "yes" : "no", count.text);
    return xformat("%" PRIu32 "%s ×%s", edge->branch,
                   edge->branch == SCHEME_BRANCH_OTHER ? "+" : "", count.text);
}
