/* The lines view: the costly lines of a counted run amid their source, for the terminal. */
#include <math.h>
#include <stdlib.h>

#include "plugin/line_text.h"
#include "plugin/text_view.h"
#include "util/number.h"
#include "util/text.h"

enum { CONTEXT = 2, TAB_WIDTH = 4, INDENT = 4, GAP = 2, TEXT_COLUMNS_MIN = 20 };
/* The widest cost, such as "12.3 M", and the widest share. */
enum { COST_COLUMNS = 6, SHARE_COLUMNS = 6, ERROR_COLUMNS = 6, CLASS_COLUMNS = 12 };

struct lines_options {
    int64_t top;
};

struct entry {
    const struct listed_line *line;
    bool is_chosen;
    size_t file_rank, function_rank; /* the place of the costliest line of each */
};

/* A line of the source that is printed. */
struct row {
    uint32_t number;
    const struct entry *entry; /* NULL if it cost nothing */
    const char *text;          /* NULL without source */
};

struct listing {
    const struct view_input *input;
    const struct view_source *source;
    const struct profile *profile;
    struct line_list lines;
    bool has_classes;
    struct table table;
    struct strlist text; /* the lines of the current file */
};

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->file_rank != b->file_rank)
        return a->file_rank < b->file_rank ? -1 : 1;
    if (a->function_rank != b->function_rank)
        return a->function_rank < b->function_rank ? -1 : 1;
    return (a->line->number > b->line->number) - (a->line->number < b->line->number);
}

static bool is_chosen(const struct line_list *lines, size_t index, size_t top)
{
    return !top || index < top || exact_growth_is_superlinear(&lines->items[index].growth);
}

static struct entry *group_lines(const struct line_list *lines, size_t top)
{
    struct entry *entries = xcalloc(lines->count, sizeof(*entries));
    struct names files = {0}, functions = {0}, pairs = {0};
    for (size_t i = 0; i < lines->count; i++) {
        const struct listed_line *line = &lines->items[i];
        const uint32_t pair[NAMES_KEY_PARTS] = {(uint32_t)names_intern(&files, line->file),
                                                (uint32_t)names_intern(&functions, line->function)};
        entries[i] =
            (struct entry){line, is_chosen(lines, i, top), pair[0], names_intern_key(&pairs, pair)};
    }
    qsort(entries, lines->count, sizeof(*entries), compare_entries);
    names_free(&pairs);
    names_free(&functions);
    names_free(&files);
    return entries;
}

/* Tabs become blanks, and blanks at a line's end go. */
static void split_source(struct strlist *lines, const struct buffer *file)
{
    struct buffer line = {0};
    for (size_t i = 0; i < file->length; i++) {
        const char byte = file->data[i];
        if (byte == '\t')
            buffer_add_repeated(&line, ' ', TAB_WIDTH - line.length % TAB_WIDTH);
        else if (byte)
            buffer_add_char(&line, byte);
        if (byte == '\n' || i + 1 == file->length) {
            buffer_trim(&line);
            strlist_take(lines, buffer_detach(&line));
        }
    }
}

/* A file that is too short for its counts is not the one that was compiled. */
static void load_source(struct listing *listing, const struct entry *first, const struct entry *end)
{
    const struct view_source *source = listing->source;
    struct buffer file = {0};
    strlist_free(&listing->text);
    if (source->read_file &&
        source->read_file(&file, source->owner, listing->profile, first->line->file))
        split_source(&listing->text, &file);
    for (const struct entry *at = first; at < end && at->file_rank == first->file_rank; at++)
        if (at->line->number > listing->text.count)
            strlist_free(&listing->text);
    buffer_free(&file);
}

/* The chosen lines of one function, each with the lines around it. */
static size_t list_rows(struct row **rows, const struct strlist *text, const struct entry *first,
                        const struct entry *end)
{
    size_t count = 0, capacity = 0;
    uint64_t next = 0;
    const struct entry *costed = first;
    for (const struct entry *at = first; at < end; at++) {
        const uint64_t number = at->line->number;
        const uint64_t reach = number && text->count ? CONTEXT : 0;
        uint64_t from = number > reach ? number - reach : number > 0;
        for (from = from > next ? from : next; at->is_chosen && from <= number + reach;
             next = ++from) {
            while (costed + 1 < end && costed->line->number < from)
                costed++;
            const struct row row = {(uint32_t)from, costed->line->number == from ? costed : NULL,
                                    from && from <= text->count ? text->items[from - 1] : NULL};
            if (row.entry || row.text)
                *ARRAY_PUSH(*rows, count, capacity) = row;
        }
    }
    return count;
}

static size_t common_indentation(const struct row *rows, size_t count)
{
    size_t least = SIZE_MAX;
    for (size_t i = 0; i < count; i++)
        if (rows[i].text && *rows[i].text && strspn(rows[i].text, " ") < least)
            least = strspn(rows[i].text, " ");
    return least;
}

static size_t room_after(const struct listing *listing, size_t taken)
{
    const size_t columns = listing->input->columns;
    return columns > taken + TEXT_COLUMNS_MIN ? columns - taken : TEXT_COLUMNS_MIN;
}

static void add_row(struct listing *listing, const struct row *row, size_t indentation, size_t room)
{
    struct table *table = &listing->table;
    const bool is_bold = row->entry && row->entry->is_chosen;
    if (row->entry) {
        const struct listed_line *line = row->entry->line;
        text_view_add_cost(table, is_bold ? STYLE_BOLD : STYLE_FAINT, &listing->profile->tree,
                           line->cost);
        text_view_add_tree_share(table, is_bold ? STYLE_PLAIN : STYLE_FAINT,
                                 &listing->profile->tree, line->cost, listing->lines.whole);
        line_text_add_class(table, &line->growth);
    }
    for (size_t i = 0; !row->entry && i < 3; i++)
        table_add(table, STYLE_PLAIN, "");
    table_addf(table, STYLE_FAINT, row->number ? "%u" : "?", row->number);
    char *text = line_text_fit(row->text && *row->text ? row->text + indentation : "", room);
    table_add(table, is_bold ? STYLE_PLAIN : STYLE_FAINT, text);
    table_end_row(table);
    free(text);
}

static void add_function(struct buffer *out, struct listing *listing, const struct entry *first,
                         const struct entry *end)
{
    struct table *table = &listing->table;
    struct row *rows = NULL;
    const size_t count = list_rows(&rows, &listing->text, first, end);
    const char *remark = listing->text.count ? "" : " (no source)";
    const char *file = first->line->file;
    char *function = line_text_fit(
        first->line->function,
        room_after(listing, INDENT + text_width(file) + strlen(": ") + strlen(remark)));
    table_add_line(table, STYLE_BOLD, "%s: %s%s", file, function, remark);
    table_add_headings(table,
                       (const char *const[]){"  cost", " share",
                                             listing->has_classes ? "class" : "", "line", NULL});

    const size_t digits =
        strlen(number_exact(fmax(end[-1].line->number + (double)CONTEXT, 1000)).text);
    size_t class_columns = 0;
    for (size_t i = 0; listing->has_classes && i < count; i++) {
        const char *name = rows[i].entry ? rows[i].entry->line->growth.class_name : NULL;
        const size_t width =
            text_equal(name, "power") ? CLASS_COLUMNS + 1 : strlen(name ? name : "class");
        class_columns = width + GAP > class_columns ? width + GAP : class_columns;
    }
    const size_t share_columns =
        SHARE_COLUMNS + (listing->profile->tree.sample_cost > 0 ? ERROR_COLUMNS : 0);
    const size_t room = room_after(listing, INDENT + COST_COLUMNS + share_columns + class_columns +
                                                digits + (size_t)3 * GAP);
    const size_t indentation = common_indentation(rows, count);
    for (size_t i = 0; i < count; i++) {
        if (i && listing->text.count && rows[i].number != rows[i - 1].number + 1)
            table_add_headings(table, (const char *const[]){"", "", "", "…", NULL});
        add_row(listing, &rows[i], indentation, room);
    }
    buffer_add_char(out, '\n');
    table_render(out, table);
    free(function);
    free(rows);
}

static void add_functions(struct buffer *out, struct listing *listing, size_t top)
{
    struct entry *entries = group_lines(&listing->lines, top);
    const struct entry *last = entries + listing->lines.count;
    const char *loaded = NULL;
    for (const struct entry *first = entries, *end = first; first < last; first = end) {
        bool has_chosen = false;
        for (; end < last && end->function_rank == first->function_rank; end++)
            has_chosen |= end->is_chosen;
        if (!has_chosen)
            continue;
        if (loaded != first->line->file)
            load_source(listing, first, last);
        loaded = first->line->file;
        add_function(out, listing, first, end);
    }
    free(entries);
}

/* Where no source can be had, there is nothing to group the lines around. */
static void add_ranking(struct buffer *out, struct listing *listing, size_t top)
{
    const struct line_list *lines = &listing->lines;
    const struct call_tree *tree = &listing->profile->tree;
    struct table table = text_view_table(listing->input, "rrlll");
    table_add_headings(&table,
                       (const char *const[]){"cost", "share", listing->has_classes ? "class" : "",
                                             "line", "function", NULL});
    for (size_t i = 0; i < lines->count; i++) {
        const struct listed_line *line = &lines->items[i];
        if (!is_chosen(lines, i, top))
            continue;
        text_view_add_cost(&table, STYLE_BOLD, tree, line->cost);
        text_view_add_tree_share(&table, STYLE_PLAIN, tree, line->cost, lines->whole);
        line_text_add_class(&table, &line->growth);
        table_addf(&table, STYLE_PLAIN, line->number ? "%s:%u" : "%s", line->file, line->number);
        table_add(&table, STYLE_PLAIN, line->function);
        table_end_row(&table);
    }
    buffer_add_char(out, '\n');
    table_render(out, &table);
}

static void add_rest(struct buffer *out, struct listing *listing, size_t top)
{
    size_t rest_count = 0;
    double rest = 0;
    for (size_t i = 0; i < listing->lines.count; i++)
        if (!is_chosen(&listing->lines, i, top)) {
            rest_count++;
            rest += listing->lines.items[i].cost;
        }
    if (rest_count) {
        buffer_add_char(out, '\n');
        table_add_line(&listing->table, STYLE_FAINT, "%zu lesser line%s cost %s; --top 0 lists all",
                       rest_count, text_plural(rest_count),
                       number_human(rest, listing->profile->tree.unit).text);
        table_render(out, &listing->table);
    }
}

static void add_profile(struct buffer *out, struct listing *listing, size_t top)
{
    const struct profile *profile = listing->profile;
    struct line_list *lines = &listing->lines;
    struct table *table = &listing->table;
    line_list_make(lines, profile, listing->input->settings);
    for (size_t i = 0; i < lines->count; i++)
        listing->has_classes |= lines->items[i].growth.class_name != NULL;
    /* A file's warnings went to stderr as it was read. */
    text_view_add_profile(out, listing->input, profile, profile->header.id != NULL);
    table_add_line(table, STYLE_PLAIN, "%s %s%s%s%s",
                   number_human(lines->whole, profile->tree.unit).text, profile->tree.metric,
                   lines_are_unfinished(profile) ? " so far" : "",
                   isnan(lines->size) ? "" : " at n = ",
                   isnan(lines->size) ? "" : number_exact(lines->size).text);
    if (profile->lines.size_count > 1 && !lines_are_exact(profile))
        table_add_line(table, STYLE_FAINT,
                       "no line has a class, as the count is not known to repeat");
    if (!lines->count)
        table_add_line(table, STYLE_PLAIN, "no line that ran matches --file, --series and --root");
    table_render(out, table);
    line_text_add_superlinear(out, listing->input, lines);
    if (listing->source->read_file)
        add_functions(out, listing, top);
    else if (lines->count)
        add_ranking(out, listing, top);
    add_rest(out, listing, top);
    strlist_free(&listing->text);
    free(lines->items);
}

static bool has_lines(const struct profile *profile)
{
    return profile->lines.count && profile->tree.count;
}

static int draw_lines(struct buffer *out, const struct view_input *input, const void *values)
{
    const struct lines_options *options = values;
    for (size_t i = 0; i < input->source_count; i++) {
        const struct view_source *source = &input->sources[i];
        text_view_add_source(out, input, i);
        for (size_t j = 0; j < source->profile_count; j++) {
            struct listing listing = {input, source, &source->profiles[j],
                                      .table = text_view_table(input, "rrlrl")};
            if (has_lines(listing.profile))
                add_profile(out, &listing, (size_t)options->top);
        }
    }
    return 0;
}

static const struct option_spec specs[] = {
    {"top", OPTION_INT, offsetof(struct lines_options, top), 'n', .value_name = "N",
     .fallback = "20", .help = "how many of the costliest lines; 0 for all"},
};
static const struct option_table options = OPTION_TABLE(specs, struct lines_options);

const struct view lines_view = {
    .about =
        {
            .name = "lines",
            .summary = "the costly lines amid their source, with share and class, in the terminal",
            .description =
                "Costs are those at the largest size. A line that grows faster than n log n is\n"
                "listed however little it costs. --file picks among the files, and --series among\n"
                "the functions. The source is that of the measured commit.\n",
            .options = &options,
        },
    .needs = "counts by line (from the collector instructions, in a job with a build) or samples "
             "(from the collector sample)",
    .fits = has_lines,
    .draw = draw_lines,
};
