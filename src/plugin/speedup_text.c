#include "plugin/speedup_text.h"

#include <math.h>

#include "plugin/text_view.h"
#include "tasks/machine.h"
#include "util/number.h"

enum { FIGURES_COLUMNS = 50, PLOT_COLUMNS_MIN = 10, PLOT_COLUMNS_MAX = 48, EIGHTHS = 8 };

/* A bar for the speed-up, and dots from there to the ideal one. Lengths are in columns. */
static void add_bar(struct table *table, double length, double ideal)
{
    static const char *const tips[EIGHTHS] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const long eighths = lround(fmax(length * EIGHTHS, 1));
    struct buffer bar = {0};
    for (long i = 0; i < eighths / EIGHTHS; i++)
        buffer_add_text(&bar, "█");
    buffer_add_text(&bar, tips[eighths % EIGHTHS]);
    for (long i = (eighths + EIGHTHS - 1) / EIGHTHS; i < lround(ideal); i++)
        buffer_add_text(&bar, "·");
    table_add(table, STYLE_CYAN, buffer_text(&bar));
    buffer_free(&bar);
}

void speedup_text_add(struct buffer *out, const struct view_input *input,
                      const struct simulation *simulation)
{
    if (!simulation->count)
        return;
    double best = 1;
    for (size_t i = 0; i < simulation->count; i++)
        best = fmax(best, simulation->runs[i].speedup);
    /* The ideal may run off the plot, or a poor program's bars would all be slivers. */
    const double top = fmin(simulation->runs[simulation->count - 1].processors, 2 * best);
    const double columns =
        fmax(PLOT_COLUMNS_MIN, fmin((double)input->columns - FIGURES_COLUMNS, PLOT_COLUMNS_MAX));

    struct table table = text_view_table(input, "rrrrl");
    table_add_headings(
        &table, (const char *const[]){"processors", "time", "utilisation", "speed-up", "", NULL});
    for (size_t i = 0; i < simulation->count; i++) {
        const struct simulated_run *run = &simulation->runs[i];
        table_addf(&table, STYLE_PLAIN, "%u", run->processors);
        table_add(&table, STYLE_PLAIN, number_human(run->time, "ns").text);
        if (!isnan(run->speedup) && !isnan(run->utilisation)) {
            text_view_add_share(&table, STYLE_PLAIN, run->utilisation, 1);
            table_addf(&table, STYLE_BOLD, "%.2f", run->speedup);
            add_bar(&table, columns * run->speedup / top, columns * fmin(run->processors / top, 1));
        }
        table_end_row(&table);
    }
    struct buffer costs = {0};
    task_costs_describe(&costs, simulation->costs);
    table_add_line(&table, STYLE_FAINT, "simulated; %s; dots lead to the ideal", costs.data);
    buffer_free(&costs);
    buffer_add_char(out, '\n');
    table_render(out, &table);
}
