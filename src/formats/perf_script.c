/*
 * The samples that Linux's `perf script` prints. A line names each, and has its place or is
 * followed by its frames, innermost first:
 *
 *     demo  4100 [001]  500.100000:     250000 cpu-clock:ppp:
 *                 114a work+0x11 (/opt/demo)
 *
 * Samples of a clock are counted. Those of other events weigh as their period, which varies.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/format.h"
#include "util/file.h"
#include "util/text.h"

#define BLANKS " \t"
#define DIGITS "0123456789"
#define UNKNOWN_FRAME "[unknown]"

enum { PATHS_MAX = 10000000, FRAMES_MAX = 65536, EVENTS_MAX = 64 };

struct heading {
    double period; /* or 0 if it is not shown */
    const char *event, *rest;
    size_t event_length;
};

struct script_reader {
    struct profile *profile;
    struct input *input;
    struct names events; /* the first gives the call tree */
    double samples[EVENTS_MAX], periods[EVENTS_MAX];

    /* The open sample. */
    bool is_open;
    size_t event;
    double period;
    struct buffer place; /* the rest of its first line */
    uint32_t *frames;
    size_t depth, capacity;
};

static const char *next_word(const char *at)
{
    at += strcspn(at, BLANKS "\n");
    return at + strspn(at, BLANKS);
}

static bool is_made_of(const char *word, const char *characters)
{
    const size_t length = strspn(word, characters);
    return length && strchr(BLANKS "\n", word[length]);
}

static bool is_time(const char *word)
{
    const char *point = word + strspn(word, DIGITS);
    return point > word && *point == '.' && isdigit((unsigned char)point[1]) &&
           point[1 + strspn(point + 1, DIGITS)] == ':';
}

/* The command's name may have blanks, so the time is found first. Returns whether it is there. */
static bool read_heading(struct heading *out, const char *line)
{
    const char *at = line + strspn(line, BLANKS);
    bool has_process = false;
    *out = (struct heading){.event = "", .rest = ""};
    for (; *at && *at != '\n' && !is_time(at); at = next_word(at))
        has_process = is_made_of(at, DIGITS "/-") || (has_process && *at == '[');
    if (!has_process || !is_time(at))
        return false;
    at = next_word(at);
    const char *event = is_made_of(at, DIGITS) ? next_word(at) : at;
    const size_t length = strcspn(event, BLANKS "\n");
    if (length && event[length - 1] == ':')
        *out = (struct heading){event > at ? strtod(at, NULL) : 0, event, next_word(event),
                                length - 1};
    else
        out->rest = at;
    return true;
}

static bool is_frame(const char *text)
{
    return is_made_of(text + strspn(text, BLANKS), TEXT_HEX_DIGITS);
}

static enum format_confidence detect_perf_script(const char *start)
{
    for (const char *line = start; line; line = strchr(line, '\n')) {
        struct heading heading;
        line += *line == '\n';
        if (*line != '#' && read_heading(&heading, line) && heading.event_length)
            return FORMAT_CERTAIN;
        /* perf pads a frame's address to 16 places, after a tab. */
        if (*line == '\t' && strspn(line + 1, " " TEXT_HEX_DIGITS) > 16 && line[17] == ' ' &&
            line[16] != ' ' && is_frame(line))
            return FORMAT_LIKELY;
    }
    return FORMAT_NO;
}

/* Without the letters that say how it was sampled, and without the kind of a hybrid's core. */
static size_t intern_event(struct names *events, const struct heading *heading)
{
    char *text = xstrndup(heading->event, heading->event_length);
    char *name = text_after(text, "cpu_") && strchr(text, '/') ? strchr(text, '/') + 1 : text;
    if (name > text)
        *strchrnul(name, '/') = '\0';
    char *colon = strrchr(name, ':');
    if (colon && !colon[1 + strspn(colon + 1, "ukhpPGHISD")])
        *colon = '\0';
    const size_t number = names_intern(events, name);
    free(text);
    return number;
}

/* ADDRESS SYMBOL+OFFSET (OBJECT). Code without a symbol is named after its object. */
static int add_frame(struct script_reader *reader, const char *line)
{
    char *symbol = xstrdup(next_word(line + strspn(line, BLANKS)));
    char *object = NULL;
    for (char *at = symbol; !object && (at = strchr(at, '(')); at++)
        if ((at == symbol || at[-1] == ' ') &&
            text_starts_with_one_of(at, (const char *const[]){"(/", "([", "(inlined)", NULL}))
            object = at;
    size_t length = object ? (size_t)(object - symbol) : strlen(symbol);
    while (length && symbol[length - 1] == ' ')
        length--;
    const char *offset = memmem(symbol, length, "+0x", strlen("+0x"));
    char *name = xstrndup(symbol, offset ? (size_t)(offset - symbol) : length);
    if (!*name || text_equal(name, UNKNOWN_FRAME)) {
        const char *file = object && object[1] == '/' ? path_base(object) : "unknown";
        free(name);
        name = xformat("[%.*s]", (int)strcspn(file, " )"), file);
    }
    *ARRAY_PUSH(reader->frames, reader->depth, reader->capacity) =
        (uint32_t)names_intern(&reader->profile->tree.functions, name);
    free(name);
    free(symbol);
    return reader->depth > FRAMES_MAX
               ? input_error(reader->input, "a sample may have at most %d frames", FRAMES_MAX)
               : 0;
}

static bool is_clock(const char *event)
{
    return text_equal(event, "cpu-clock") || text_equal(event, "task-clock");
}

static bool is_weighted(const struct script_reader *reader, size_t event)
{
    return reader->periods[event] > 0 && !is_clock(reader->events.list.items[event]);
}

static int close_sample(struct script_reader *reader)
{
    struct call_tree *tree = &reader->profile->tree;
    if (!reader->is_open)
        return 0;
    reader->is_open = false;
    reader->samples[reader->event]++;
    reader->periods[reader->event] += reader->period;
    if (!isfinite(reader->periods[reader->event]))
        return input_error(reader->input, "the periods are too large");
    if (reader->event)
        return 0;
    if (!reader->depth)
        add_frame(reader, is_frame(reader->place.data) ? reader->place.data : "");
    uint32_t node = CALL_NONE;
    while (reader->depth)
        node = call_tree_child(tree, node, reader->frames[--reader->depth]);
    tree->nodes[node].self += is_weighted(reader, 0) ? reader->period : 1;
    return tree->count > PATHS_MAX
               ? input_error(reader->input, "more than the limit of %d call paths; record less",
                             PATHS_MAX)
               : 0;
}

static int open_sample(struct script_reader *reader, const struct heading *heading)
{
    if (close_sample(reader) < 0)
        return ERROR_FAILED;
    reader->event = intern_event(&reader->events, heading);
    reader->period = heading->period;
    reader->is_open = reader->event < EVENTS_MAX;
    buffer_resize(&reader->place, 0);
    buffer_add_text(&reader->place, heading->rest);
    return reader->is_open
               ? 0
               : input_error(reader->input, "more than the limit of %d events", EVENTS_MAX);
}

/* Other lines are comments, source lines, and the first lines of samples without a time. */
static int read_line(struct script_reader *reader, const char *line)
{
    struct heading heading;
    const bool has_heading = read_heading(&heading, line);
    if (*line == '#' || !line[strspn(line, BLANKS)] || text_after(heading.rest, "PERF_RECORD_") ||
        text_after(heading.event, "PERF_RECORD_"))
        return close_sample(reader);
    if (has_heading)
        return open_sample(reader, &heading);
    if (!isblank((unsigned char)*line))
        return close_sample(reader);
    if (!is_frame(line) || (*line != '\t' && !reader->is_open))
        return 0;
    if (!reader->is_open && open_sample(reader, &heading) < 0)
        return ERROR_FAILED;
    return reader->event ? 0 : add_frame(reader, line);
}

static void add_series(struct script_reader *reader)
{
    struct profile *profile = reader->profile;
    for (size_t i = 0; i < reader->events.list.count; i++) {
        const char *event = reader->events.list.items[i];
        const bool weighs = is_weighted(reader, i);
        const struct metric metric = {
            weighs || (i && *event) ? event : "samples", "count", {NOISE_TIMING}};
        const double total = weighs ? reader->periods[i] : reader->samples[i];
        series_add(profile_metric_series(profile, profile->header.job, &metric), total);
        if (i)
            continue;
        call_tree_set_cost(&profile->tree, metric.name, metric.unit);
        profile->tree.sample_cost = total / reader->samples[i];
    }
    profile->tree.is_sampled = profile->tree.lacks_calls = true;
    if (reader->events.list.count > 1)
        profile_warn(profile, "%s has several events, and the call tree is that of the first, %s",
                     reader->input->name, reader->events.list.items[0]);
}

static int read_perf_script(struct profile *profile, struct input *input)
{
    struct script_reader reader = {profile, input};
    struct line line;
    int result = 0;
    buffer_add_text(&reader.place, "");
    while (result >= 0 && (result = input_next_line(&line, input)) > 0) {
        result = read_line(&reader, line.text);
        if (line.is_cut && reader.is_open && line.text[line.length - 1] != ')')
            profile_warn(profile, "%s:%zu: the last sample may be cut off", input->name,
                         input->line);
    }
    if (result >= 0)
        result = close_sample(&reader);
    if (!result && !profile->tree.count)
        result = error_set("%s:1: no samples; write them with: perf record -g COMMAND; perf script",
                           input->name);
    if (!result)
        add_series(&reader);
    names_free(&reader.events);
    buffer_free(&reader.place);
    free(reader.frames);
    return result;
}

const struct format perf_script_format = {
    .name = "perf-script",
    .summary = "the samples that Linux's perf script prints",
    .detect = detect_perf_script,
    .read = read_perf_script,
};
