#include "formats/callgrind.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "formats/format.h"
#include "util/file.h"
#include "util/number.h"
#include "util/text.h"

static const char BLANKS[] = " \t";
static const char LOWER_CASE[] = "abcdefghijklmnopqrstuvwxyz";

/* "(7) name" defines an id, and "(7)" uses it. */
struct id_table {
    struct names ids;
    struct strlist names; /* by the number of the id */
    bool allows_nameless; /* old versions of callgrind leave some objects so */
};

struct reader {
    struct callgrind *sum;
    struct input *input;
    struct id_table functions, objects;
    char *object, *callee_object; /* the second holds for one call */
    char *file;                   /* only where lines are kept */
    uint32_t function, callee;    /* or CALL_NONE */
    size_t position_count;
    double calls;
    bool is_in_call; /* the next costs are those of `calls` calls */
    bool has_events, expects_totals;
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

static void id_table_free(struct id_table *table)
{
    names_free(&table->ids);
    strlist_free(&table->names);
}

static int expand_name(const char **name, struct id_table *table, const struct input *input)
{
    const char *text = *name;
    const size_t digits = *text == '(' ? strspn(text + 1, "0123456789") : 0;
    if (!digits || text[digits + 1] != ')')
        return 0;
    const size_t number = names_intern_bytes(&table->ids, text + 1, digits);
    const char *given = skip_blanks(text + digits + 2);
    if (number == table->names.count && !*given && !table->allows_nameless)
        return input_error(input, "%s is used before it has a name; is the file's start missing?",
                           text);
    if (number == table->names.count)
        strlist_add(&table->names, given);
    else if (*given)
        replace_string(&table->names.items[number], given);
    *name = table->names.items[number];
    return 0;
}

static int read_object(char **object, struct reader *reader, const char *name)
{
    if (expand_name(&name, &reader->objects, reader->input) < 0)
        return ERROR_FAILED;
    replace_string(object, path_base(name));
    return 0;
}

/* Code without symbols is named by its address, which means something only in its object. */
static int read_function(uint32_t *function, struct reader *reader, const char *name,
                         const char *object)
{
    if (expand_name(&name, &reader->functions, reader->input) < 0)
        return ERROR_FAILED;
    char *placed = object && *object && text_after(name, "0x")
                       ? xformat("%s+0x%s", object, name + 2 + strspn(name + 2, "0"))
                       : NULL;
    name = placed ? placed : name;
    *function = callgrind_graph_function(&reader->sum->graph, *name ? name : "???");
    free(placed);
    return 0;
}

/* Decimal or hexadecimal. Xdebug's memory may be negative. */
static bool take_number(double *value, const char **cursor)
{
    const bool is_negative = **cursor == '-';
    const char *digits = *cursor + is_negative;
    char *end = NULL;
    if (!isdigit((unsigned char)*digits))
        return false;
    errno = 0;
    const double magnitude = (double)strtoull(digits, &end, text_after(digits, "0x") ? 16 : 10);
    if (errno || (*end && !isblank((unsigned char)*end)))
        return false;
    *value = is_negative ? -magnitude : magnitude;
    *cursor = skip_blanks(end);
    return true;
}

static int read_calls(struct reader *reader, const char *text)
{
    if (reader->callee == CALL_NONE)
        return input_error(reader->input, "calls= needs a cfn= line before it");
    if (!take_number(&reader->calls, &text) || reader->calls < 0)
        return input_error(reader->input, "expected a number of calls after calls=");
    reader->is_in_call = true;
    replace_string(&reader->callee_object, NULL);
    return 0;
}

/* Cachegrind's format may have a point for zero. */
static bool take_cost(double *value, const char **cursor)
{
    if (**cursor != '.' || !strchr(BLANKS, (*cursor)[1]))
        return take_number(value, cursor);
    *value = 0;
    *cursor = skip_blanks(*cursor + 1);
    return true;
}

static void add_line_cost(const struct reader *reader, uint32_t number, double cost)
{
    struct line_table *lines = reader->sum->lines;
    if (!reader->file || text_equal(reader->file, "???"))
        return;
    line_table_add_size(lines, NAN);
    const char *function = reader->sum->graph.table.functions.list.items[reader->function];
    const size_t line = line_table_add(lines, reader->file, number, function);
    *line_table_costs(lines, line) = fmin(*line_table_costs(lines, line) + cost, NUMBER_EXACT_MAX);
}

static int read_costs(struct reader *reader, const char *text)
{
    struct callgrind *sum = reader->sum;
    if (!reader->has_events || reader->function == CALL_NONE)
        return input_error(reader->input, "costs need an events: line and an fn= line before them");
    const unsigned long number = strtoul(text, NULL, 10);
    for (size_t i = 0; i < reader->position_count; i++)
        text = skip_blanks(text + strcspn(text, BLANKS));
    double costs[CALLGRIND_EVENTS_MAX];
    size_t count = 0;
    for (costs[0] = 0; *text; count++) {
        if (count == sum->events.count)
            return input_error(reader->input, "more costs than the %zu that events: names", count);
        if (!take_cost(&costs[count], &text))
            return input_error(reader->input, "expected a whole number as a cost, not '%.20s'",
                               text);
    }
    if (reader->is_in_call) {
        callgrind_graph_add_calls(&sum->graph, reader->function, reader->callee, reader->calls,
                                  costs[0]);
        reader->is_in_call = false;
        return 0;
    }
    callgrind_graph_add_self(&sum->graph, reader->function, costs[0]);
    if (sum->lines && costs[0] > 0)
        add_line_cost(reader, number <= UINT32_MAX ? (uint32_t)number : 0, costs[0]);
    for (size_t i = 0; i < count; i++)
        sum->totals[i] += costs[i];
    return 0;
}

static void split_words(struct strlist *words, const char *text)
{
    while (*text) {
        const size_t length = strcspn(text, BLANKS);
        strlist_take(words, xstrndup(text, length));
        text = skip_blanks(text + length);
    }
}

static int read_events(struct reader *reader, const char *text)
{
    struct strlist *known = &reader->sum->events;
    struct strlist events = {0};
    split_words(&events, text);
    if (!known->count)
        strlist_add_list(known, &events);
    bool is_same = events.count == known->count;
    for (size_t i = 0; is_same && i < events.count; i++)
        is_same = text_equal(events.items[i], known->items[i]);
    strlist_free(&events);
    reader->has_events = true;
    if (!known->count || known->count > CALLGRIND_EVENTS_MAX)
        return input_error(reader->input,
                           "events: must name 1 to %d events; record at least one, and no more",
                           CALLGRIND_EVENTS_MAX);
    return is_same ? 0
                   : input_error(reader->input, "these events differ from the earlier ones; "
                                                "put each part in a file of its own");
}

static int read_header(struct reader *reader, const char *key, const char *value)
{
    if (text_equal(key, "events"))
        return read_events(reader, value);
    if (text_equal(key, "positions")) {
        struct strlist words = {0};
        split_words(&words, value);
        reader->position_count = words.count;
        strlist_free(&words);
    } else if (text_equal(key, "creator")) {
        reader->expects_totals = text_after(value, "callgrind-3") != NULL;
    } else if (text_equal(key, "totals") || (reader->sum->lines && text_equal(key, "summary"))) {
        /* Its numbers are not trusted. The line only shows that the file was not cut off. */
        reader->expects_totals = false;
    }
    return 0;
}

static int read_setting(struct reader *reader, const char *key, const char *value)
{
    static const char *const unused[] = {"fl",   "fi",   "fe",   "cfi", "cfl", "jfi",
                                         "frfn", "jump", "jcnd", "rec", NULL};
    if (reader->sum->lines && text_is_one_of(key, (const char *const[]){"fl", "fi", "fe", NULL}))
        replace_string(&reader->file, value);
    if (text_equal(key, "fn"))
        return read_function(&reader->function, reader, value, reader->object);
    if (text_equal(key, "cfn"))
        return read_function(&reader->callee, reader, value,
                             reader->callee_object ? reader->callee_object : reader->object);
    if (text_equal(key, "calls"))
        return read_calls(reader, value);
    if (text_equal(key, "ob"))
        return read_object(&reader->object, reader, value);
    if (text_equal(key, "cob"))
        return read_object(&reader->callee_object, reader, value);
    if (text_equal(key, "jfn")) /* a jump's target may define an id */
        return expand_name(&value, &reader->functions, reader->input);
    return text_is_one_of(key, unused)
               ? 0
               : input_error(reader->input, "callgrind's format has no %.20s= line", key);
}

static int read_line(struct reader *reader, struct line *line)
{
    while (line->length && isblank((unsigned char)line->text[line->length - 1]))
        line->text[--line->length] = '\0';
    char *text = line->text + strspn(line->text, BLANKS);
    if (!*text || *text == '#')
        return 0;
    if (isdigit((unsigned char)*text) || strchr("+-*", *text))
        return read_costs(reader, text);
    if (reader->is_in_call)
        return input_error(reader->input, "expected the costs of the calls= line before");
    char *mark = text + strcspn(text, ":=");
    const bool is_setting = *mark == '=';
    if (!*mark)
        return input_error(reader->input, "expected costs, NAME=VALUE or NAME: VALUE");
    *mark = '\0';
    return (is_setting ? read_setting : read_header)(reader, text, skip_blanks(mark + 1));
}

int callgrind_read(struct callgrind *sum, struct input *input)
{
    struct reader reader = {.sum = sum,
                            .input = input,
                            .objects.allows_nameless = true,
                            .function = CALL_NONE,
                            .callee = CALL_NONE,
                            .position_count = 1,
                            .expects_totals = sum->lines != NULL};
    struct line line;
    int result;
    while ((result = input_next_line(&line, input)) > 0) {
        result = read_line(&reader, &line);
        if (result < 0 && line.is_cut && sum->graph.table.count) {
            sum->is_cut = true;
            result = 0;
        }
        if (result < 0)
            break;
    }
    if (!result && !reader.has_events)
        result =
            error_set("%s has no events: line, so it is not in callgrind's format", input->name);
    sum->is_cut |= reader.is_in_call || reader.expects_totals;
    id_table_free(&reader.functions);
    id_table_free(&reader.objects);
    free(reader.object);
    free(reader.file);
    free(reader.callee_object);
    return result;
}

void callgrind_free(struct callgrind *sum)
{
    strlist_free(&sum->events);
    call_tree_free(&sum->graph.table);
    *sum = (struct callgrind){0};
}

struct meaning {
    const char *metric, *unit;
    double factor;
};

/* Xdebug puts the unit in the name: Time_(10ns), Memory_(bytes). */
static struct meaning interpret_event(const char *event)
{
    static const struct {
        const char *event;
        struct meaning meaning;
    } known[] = {
        {"Ir", {"instructions", "count", 1}},  {"Instructions", {"instructions", "count", 1}},
        {"Time_(10ns)", {"wall", "ns", 10}},   {"Time_(µs)", {"wall", "ns", 1e3}},
        {"Memory_(bytes)", {"bytes", "B", 1}}, {"ns", {"wall", "ns", 1}},
        {"Nanoseconds", {"wall", "ns", 1}},    {"Microseconds", {"wall", "ns", 1e3}},
        {"Milliseconds", {"wall", "ns", 1e6}},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcasecmp(event, known[i].event) == 0)
            return known[i].meaning;
    return (struct meaning){event, "count", 1};
}

static void fill_profile(struct profile *profile, const struct callgrind *sum)
{
    for (size_t i = 0; i < sum->events.count; i++) {
        const struct meaning meaning = interpret_event(sum->events.items[i]);
        series_add(profile_series(profile, profile->header.job, meaning.metric, meaning.unit),
                   sum->totals[i] * meaning.factor);
    }
    const struct meaning first = interpret_event(sum->events.items[0]);
    callgrind_graph_unfold(&profile->tree, &sum->graph);
    if (profile->tree.count)
        call_tree_set_cost(&profile->tree, first.metric, first.unit);
    for (size_t i = 0; i < profile->tree.count; i++)
        profile->tree.nodes[i].self *= first.factor;
}

static int read_profile(struct profile *profile, struct input *input, struct line_table *lines)
{
    struct callgrind sum = {.lines = lines};
    const int result = callgrind_read(&sum, input);
    if (!result)
        fill_profile(profile, &sum);
    if (sum.is_cut)
        profile_warn(profile, "%s is cut off at line %zu, so costs are missing", input->name,
                     input->line);
    callgrind_free(&sum);
    return result;
}

static int read_callgrind(struct profile *profile, struct input *input)
{
    return read_profile(profile, input, NULL);
}

/* Its format is the part of callgrind's that has no calls, and no shortened names or positions. */
static int read_cachegrind(struct profile *profile, struct input *input)
{
    const int result = read_profile(profile, input, &profile->lines);
    profile->tree.lacks_calls = profile->tree.count > 0;
    if (!profile->tree.count || !text_equal(profile->tree.unit, "count"))
        line_table_free(&profile->lines);
    return result;
}

static enum format_confidence detect_cachegrind(const char *start)
{
    while (text_after(start, "desc:") && strchr(start, '\n'))
        start = strchr(start, '\n') + 1;
    const char *events = text_after(start, "cmd:") ? strchrnul(start, '\n') : "";
    return text_after(events, "\nevents:") && !strstr(events, "\ncalls=") &&
                   !strstr(events, "\npositions:") && !strstr(events, "\nfl=(")
               ? FORMAT_CERTAIN
               : FORMAT_NO;
}

/* The mark is optional. Without it, events: must come in a header of NAME: VALUE lines. */
static enum format_confidence detect_callgrind(const char *start)
{
    if (text_after(start, "# callgrind format"))
        return FORMAT_CERTAIN;
    for (const char *line = start; *line; line += strcspn(line, "\n")) {
        line += strspn(line, " \t\n");
        if (text_after(line, "events:"))
            return FORMAT_LIKELY;
        if (*line != '#' && line[strspn(line, LOWER_CASE)] != ':')
            break;
    }
    return FORMAT_NO;
}

const struct format callgrind_format = {
    .name = "callgrind",
    .summary = "a call graph with costs, from valgrind's callgrind or Xdebug",
    .detect = detect_callgrind,
    .read = read_callgrind,
    .write = callgrind_write,
    .ending = ".callgrind",
};

const struct format cachegrind_format = {
    .name = "cachegrind",
    .summary = "costs by function and line, from valgrind's cachegrind",
    .detect = detect_cachegrind,
    .read = read_cachegrind,
};
