#include "parallel.h"

#include <inttypes.h>
#include <stdlib.h>

#include "plugin/text_view.h"
#include "tasks/faults.h"
#include "tasks/statistics.h"
#include "util/number.h"
#include "util/text.h"

enum { LISTED_PROCEDURES_MAX = 8 };

static void add_totals(struct table *table, const struct task_figures *total)
{
    const struct memory_traffic *traffic = &total->traffic;
    table_add_line(table, STYLE_PLAIN,
                   "the traced run: %zu task%s, depth %" PRIu32 ", parallelism %s", total->tasks,
                   text_plural(total->tasks), total->depth,
                   number_human(task_parallelism(total), "x").text);
    if (total->tasks)
        table_add_line(table, STYLE_PLAIN, "grain: median %s, from %s to %s",
                       number_human(total->grain.median, "ns").text,
                       number_human(total->grain.min, "ns").text,
                       number_human(total->grain.max, "ns").text);
    if (traffic->read + traffic->written + traffic->allocated > 0)
        table_add_line(table, STYLE_PLAIN, "shared memory: %s read, %s written, %s allocated",
                       number_human(traffic->read, "B").text,
                       number_human(traffic->written, "B").text,
                       number_human(traffic->allocated, "B").text);
}

static void add_figures(struct table *table, const struct task_figures *own,
                        const struct task_figures *total)
{
    table_addf(table, STYLE_PLAIN, "%zu", own->tasks);
    table_add(table, STYLE_PLAIN, number_human((double)own->work, "ns").text);
    text_view_add_share(table, STYLE_FAINT, (double)own->work, (double)total->work);
    table_add(table, STYLE_BOLD, number_human((double)own->span, "ns").text);
    text_view_add_share(table, STYLE_FAINT, (double)own->span, (double)total->span);
    table_add(table, STYLE_PLAIN, own->tasks ? number_human(own->grain.median, "ns").text : "-");
    table_add(table, STYLE_PLAIN,
              task_bytes_moved(total) > 0 ? number_human(task_bytes_moved(own), "B").text : "");
}

static void add_procedures(struct table *table, const struct task_statistics *statistics,
                           const struct task_graph *graph, size_t limit)
{
    const char *traffic = task_bytes_moved(&statistics->total) > 0 ? "traffic" : "";
    table_add_headings(table, (const char *const[]){"procedure", "tasks", "work", "", "of the span",
                                                    "", "grain", traffic, NULL});
    for (size_t i = 0; i < statistics->procedure_count && i < limit; i++) {
        const struct procedure_figures *procedure = &statistics->procedures[i];
        table_add(table, STYLE_PLAIN, procedure->name);
        add_figures(table, &procedure->own, &statistics->total);
        if (procedure->site->line)
            table_addf(table, STYLE_FAINT, "%s:%" PRIu32,
                       task_graph_name(graph, procedure->site->file), procedure->site->line);
        table_end_row(table);
    }
    if (statistics->procedure_count > limit)
        table_add_line(table, STYLE_FAINT, "and %zu more; --verbose lists them",
                       statistics->procedure_count - limit);
}

static void add_source_line(struct table *table, const struct task_graph *graph, uint32_t vertex)
{
    const struct task_site *site = &graph->sites[graph->vertices[vertex].site];
    const char *text = task_graph_name(graph, site->text);
    if (*text)
        table_add_line(table, STYLE_FAINT, "%6" PRIu32 " | %s", site->line,
                       text + strspn(text, " \t"));
}

static void add_faults(struct table *table, const struct task_graph *graph, size_t limit)
{
    struct fault_list faults;
    task_faults_find(&faults, graph);
    for (size_t i = 0; i < faults.count && i < limit; i++) {
        const struct fault *fault = &faults.items[i];
        char *text = fault_describe(fault, graph);
        table_add_line(table, STYLE_RED, "%s", text);
        free(text);
        add_source_line(table, graph, fault->vertex);
        if (fault->other != TASK_NONE &&
            graph->vertices[fault->other].site != graph->vertices[fault->vertex].site)
            add_source_line(table, graph, fault->other);
    }
    if (faults.count > limit)
        table_add_line(table, STYLE_RED, "and %zu more; --verbose lists them",
                       faults.count - limit);
    if (faults.is_cut_short)
        table_add_line(table, STYLE_RED, "the search stopped after %d findings", FAULTS_MAX);
    if (!faults.count)
        table_add_line(table, STYLE_FAINT, "no races or other misuse of shared memory");
    fault_list_free(&faults);
}

static void add_paragraph(struct buffer *out, struct table *table)
{
    buffer_add_char(out, '\n');
    table_render(out, table);
}

void summary_add_parallel(struct buffer *out, const struct view_input *input,
                          const struct profile *profile, bool is_verbose)
{
    const struct task_graph *graph = profile->graph;
    struct table table = text_view_table(input, "lrrrrrrr");
    struct task_statistics statistics;
    task_statistics_find(&statistics, graph);
    add_totals(&table, &statistics.total);
    add_paragraph(out, &table);
    add_procedures(&table, &statistics, graph, is_verbose ? SIZE_MAX : LISTED_PROCEDURES_MAX);
    add_paragraph(out, &table);
    task_statistics_free(&statistics);
    if (!graph->access_count)
        return; /* "no races" would claim what was never looked at */
    add_faults(&table, graph, is_verbose ? SIZE_MAX : FAULTS_LISTED_MAX);
    add_paragraph(out, &table);
}
