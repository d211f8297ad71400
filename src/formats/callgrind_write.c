/* Writes callgrind's format, for callgrind_annotate and KCachegrind. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/callgrind.h"
#include "util/error.h"
#include "util/text.h"

/* A name is written once, after its id. From then on the id stands for it. */
struct name_writer {
    const struct names *names;
    bool *is_written;
};

static struct name_writer start_names(const struct names *names)
{
    return (struct name_writer){names, xcalloc(names->list.count, sizeof(bool))};
}

static void add_name(struct buffer *out, const char *key, const struct name_writer *writer,
                     uint32_t number)
{
    const char *name = writer->names->list.items[number];
    buffer_printf(out, "%s=(%u)", key, number + 1);
    if (!writer->is_written[number]) {
        buffer_add_char(out, ' ');
        text_add_clean(out, name[strspn(name, " \t")] ? name : "???");
    }
    writer->is_written[number] = true;
    buffer_add_char(out, '\n');
}

/* The format has only whole numbers of 64 bits. */
static double whole(double cost)
{
    return cost > 0 ? fmin(round(cost), 0x1p63) : 0;
}

/* Counted code has no known callers, and a call that is never made cannot be written. */
static double add_lines(struct buffer *out, const struct line_table *table)
{
    const struct name_writer files = start_names(&table->files);
    const struct name_writer functions = start_names(&table->functions);
    const struct costed_line *previous = NULL;
    size_t *order = line_table_order(table);
    double sum = 0;
    for (size_t i = 0; i < table->count; i++) {
        const struct costed_line *line = &table->lines[order[i]];
        const double cost = line_table_costs(table, order[i])[table->size_count - 1];
        if (cost <= 0)
            continue;
        if (!previous || line->file != previous->file || line->function != previous->function) {
            add_name(out, "\nfl", &files, line->file);
            add_name(out, "fn", &functions, line->function);
        }
        buffer_printf(out, "%u %.0f\n", line->number, cost);
        sum += cost;
        previous = line;
    }
    free(order);
    free(functions.is_written);
    free(files.is_written);
    return sum;
}

static double add_calls(struct buffer *out, const struct call_tree *tree)
{
    const struct name_writer functions = start_names(&tree->functions);
    double *totals = call_tree_totals(tree);
    double sum = 0;
    buffer_add_text(out, "\nfl=???\n");
    for (size_t i = 0; i < tree->count; i++) {
        const struct call_node *node = &tree->nodes[i];
        add_name(out, "fn", &functions, node->function);
        buffer_printf(out, "0 %.0f\n", whole(node->self));
        sum += whole(node->self);
        if (node->parent == CALL_NONE)
            continue;
        add_name(out, "fn", &functions, tree->nodes[node->parent].function);
        add_name(out, "cfn", &functions, node->function);
        buffer_printf(out, "calls=%.0f 0\n0 %.0f\n", fmax(whole(node->calls), 1), whole(totals[i]));
    }
    free(totals);
    free(functions.is_written);
    return sum;
}

static void add_event(struct buffer *out, const struct call_tree *tree)
{
    const char *event = text_equal(tree->metric, "instructions") ? "Ir"
                        : text_equal(tree->unit, "ns")           ? "Nanoseconds"
                        : text_equal(tree->unit, "B")            ? "Memory_(bytes)"
                                                                 : NULL;
    buffer_printf(out, "events: %s", event ? event : *tree->metric ? "" : "Cost");
    for (const char *at = tree->metric; !event && *at; at++)
        buffer_add_char(out, isalnum((unsigned char)*at) ? *at : '_');
    buffer_add_char(out, '\n');
}

/* Lines are what the format is for, so a profile with them goes before those without. */
static const struct profile *choose_profile(const struct profile_list *profiles)
{
    const struct profile *chosen = NULL, *rival = NULL;
    for (const struct profile *at = profiles->items; at < profiles->items + profiles->count; at++) {
        if (!at->tree.count || (chosen && chosen->lines.count && !at->lines.count))
            continue;
        rival = chosen && !chosen->lines.count == !at->lines.count ? chosen : NULL;
        chosen = at;
    }
    if (!chosen)
        error_record("callgrind's format needs a call tree, and there is none here; collectors "
                     "such as sample and instructions record one");
    else if (rival)
        error_record("callgrind's format holds one profile, but there are %s (%s) and %s (%s); "
                     "choose one with --job",
                     rival->header.job, rival->header.collector, chosen->header.job,
                     chosen->header.collector);
    return rival ? NULL : chosen;
}

int callgrind_write(struct buffer *out, const struct profile_list *profiles)
{
    const struct profile *profile = choose_profile(profiles);
    if (!profile)
        return ERROR_FAILED;
    buffer_add_text(out, "# callgrind format\nversion: 1\ncreator: perf\ncmd: ");
    text_add_clean(out, profile->header.command ? profile->header.command : profile->header.job);
    if (profile->outcome.kind != OUTCOME_OK && profile->outcome.reason) {
        buffer_add_text(out, "\ndesc: Failed: ");
        text_add_clean(out, profile->outcome.reason);
    }
    buffer_add_text(out, "\npositions: line\n");
    add_event(out, &profile->tree);
    const double sum =
        profile->lines.count ? add_lines(out, &profile->lines) : add_calls(out, &profile->tree);
    buffer_printf(out, "\ntotals: %.0f\n", sum);
    return 0;
}
