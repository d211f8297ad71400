/*
 * The output of Linux's `perf stat -x SEPARATOR`, a line for each event:
 *
 *     [TIME,][CPU,]VALUE,UNIT,EVENT,[CGROUP,][DEVIATION%,]NS RUN,SHARE RUN,METRIC,ITS UNIT
 *
 * Intervals and processors are summed, so each run of perf stat gives one sample of each event.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/csv_number.h"
#include "formats/csv_row.h"
#include "formats/format.h"
#include "util/text.h"

#define START_MARK "# started on "

enum { EVENTS_MAX = 10000, EVENT_BYTES_MAX = 1024, PLACE_CELLS_MAX = 3, EVENT_CELLS_MAX = 16 };
/* A short run has a few context switches and page faults more or less. */
#define COUNT_FLOOR 100

/* Where the parts of a line are. */
struct count {
    size_t value, event_end, share;
};

struct stat_reader {
    struct profile *profile;
    struct input *input;
    struct csv_row row;
    struct names seen;   /* the events of this run, with their interval and processor */
    struct names events; /* the same without those */
    struct names uncounted;
    bool has_places;
};

static bool is_value(const char *cell)
{
    return text_after(cell, "<not ") ||
           (isdigit((unsigned char)*cell) && cell_kind(cell) == CELL_NUMBER);
}

static bool is_whole(const char *cell)
{
    return *cell && !cell[strspn(cell, "0123456789")];
}

/* As "%.2f" prints it. */
static bool is_share(const char *cell)
{
    const size_t digits = strspn(cell, "0123456789");
    return digits && digits <= 3 && cell[digits] && strchr(".,", cell[digits]) &&
           is_whole(cell + digits + 1) && strlen(cell) == digits + 3;
}

static bool has_open_slash(const char *cell, bool was_open)
{
    for (; (cell = strchr(cell, '/')); cell++)
        was_open = !was_open;
    return was_open;
}

/* An event such as cpu/event=1,umask=2/ is not quoted, and so falls into several cells. */
static bool find_count(struct count *out, const struct csv_row *row)
{
    char *const *cells = row->cells;
    size_t at = 0;
    while (at + 4 < row->count && at <= PLACE_CELLS_MAX &&
           !(is_value(cells[at]) && !is_value(cells[at + 1]) &&
             cell_kind(cells[at + 2]) == CELL_TEXT && !is_value(cells[at + 2])))
        at++;
    if (row->is_comment || at + 4 >= row->count || at > PLACE_CELLS_MAX)
        return false;
    *out = (struct count){at, at + 3};
    for (bool is_open = has_open_slash(cells[at + 2], false);
         is_open && out->event_end < row->count && out->event_end < at + EVENT_CELLS_MAX;)
        is_open = has_open_slash(cells[out->event_end++], is_open);
    for (out->share = out->event_end + 1;
         out->share < row->count && out->share <= out->event_end + 3; out->share++)
        if (is_whole(cells[out->share - 1]) && is_share(cells[out->share]))
            return true;
    return false;
}

/* A row of a user's table may have the same shape, but hardly with such a unit or event. */
static bool is_typical(const struct csv_row *row, const struct count *count)
{
    const char *unit = row->cells[count->value + 1];
    return text_is_one_of(unit, (const char *const[]){"", "msec", "Joules", NULL}) ||
           (text_equal(unit, "ns") && strstr(row->cells[count->value + 2], "_time"));
}

/* The separator with which a line of `start` is a count, or 0. */
static char find_separator(const char *start)
{
    char found = '\0';
    for (const char *separator = ";\t|,"; *separator && !found; separator++) {
        struct csv_row row = {.separator = *separator};
        struct count count;
        struct input input;
        input_open_text(&input, "", start);
        while (!found && strchr(start, *separator) && csv_row_read(&row, &input) > 0) {
            if (find_count(&count, &row) && is_typical(&row, &count))
                found = *separator;
            else if (row.count > 4 && !row.is_comment && !is_value(row.cells[0]))
                break; /* a table's header */
        }
        input_close(&input);
        csv_row_free(&row);
    }
    return found;
}

static enum format_confidence detect_perf_stat(const char *start)
{
    return find_separator(start) ? FORMAT_LIKELY : FORMAT_NO;
}

static char *join_cells(const struct csv_row *row, size_t from, size_t to)
{
    struct buffer text = {0};
    for (size_t i = from; i < to; i++)
        buffer_printf(&text, "%s%s", i > from ? "," : "", row->cells[i]);
    return buffer_detach(&text);
}

static struct series *series_of(struct profile *profile, const char *event, const char *unit)
{
    static const char *const clocks[][2] = {
        {"duration_time", "wall"}, {"user_time", "user"}, {"system_time", "system"}};
    struct metric metric = {event, *unit ? unit : "count", {NOISE_TIMING}};
    metric.traits.floor = *unit ? 0 : COUNT_FLOOR;
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        if (text_after(event, clocks[i][0])) {
            metric.name = clocks[i][1];
            metric.traits.includes_waiting = i == 0;
            metric.traits.is_detail = i > 0;
        }
    }
    return profile_metric_series(profile, profile->header.job, &metric);
}

static void start_run(struct stat_reader *reader)
{
    names_free(&reader->seen);
    names_free(&reader->events);
    reader->has_places = false;
}

static int add_count(struct stat_reader *reader, const struct count *count, const char *event)
{
    char *const *cells = reader->row.cells;
    const char *cell = cells[count->value];
    const char *unit = cells[count->value + 1];
    struct unit_conversion conversion = {unit, NULL, 1};
    struct cell_number number = {0};
    unit_find(&conversion, unit);
    const bool has_comma = strchr(cells[count->share], ',') != NULL;
    if (!cell_read_number(&number, cell, has_comma ? DECIMAL_COMMA : DECIMAL_POINT))
        return row_error(reader, "'%.40s' is not a count", cell);
    struct series *series = series_of(reader->profile, event, conversion.unit);
    const size_t known = reader->events.list.count;
    if (names_intern(&reader->events, event) == known || !series->count)
        series_add(series, 0);
    double *sum = &series->values[series->count - 1];
    *sum += unit_convert(number.value, conversion.factor);
    series->is_summary |= text_ends_with(cells[count->share - 2], "%");
    if (!isfinite(*sum) || reader->profile->series_count > EVENTS_MAX) {
        *sum = 0;
        return row_error(reader, "the counts are too large, or of more than %d events", EVENTS_MAX);
    }
    if (strtod(cells[count->share], NULL) < 100)
        profile_warn(reader->profile,
                     "%s: some counts are estimates, as their events shared a "
                     "counter; count fewer at once",
                     reader->input->name);
    return 0;
}

static int read_count(struct stat_reader *reader, const struct count *count)
{
    const struct csv_row *row = &reader->row;
    /* With --summary, the sums follow the intervals. */
    if (reader->has_places && (!count->value || text_equal(row->cells[0], "summary")))
        return 0;
    const bool has_cgroup = count->share > count->event_end + 1 && *row->cells[count->event_end] &&
                            !text_ends_with(row->cells[count->event_end], "%");
    char *event = join_cells(row, count->value + 2, count->event_end + has_cgroup);
    char *place = join_cells(row, 0, count->value);
    char *key = xformat("%s\n%s", place, event);
    int result = 0;
    if (names_has(&reader->seen, key))
        start_run(reader);
    names_intern(&reader->seen, key);
    reader->has_places = count->value > 0;
    if (strlen(event) > EVENT_BYTES_MAX)
        result = row_error(reader, "an event's name may have at most %d bytes", EVENT_BYTES_MAX);
    else if (*row->cells[count->value] != '<')
        result = add_count(reader, count, event);
    else if (!count->value || text_after(row->cells[count->value], "<not supported"))
        names_intern(&reader->uncounted, event);
    free(event);
    free(place);
    free(key);
    return result;
}

/* Lines of derived metrics alone, and what the program printed, are passed over. */
static int read_row(struct stat_reader *reader)
{
    const struct csv_row *row = &reader->row;
    struct count count;
    if (text_after(row->cells[0], START_MARK))
        start_run(reader);
    else if (find_count(&count, row))
        return read_count(reader, &count);
    else if (row->count > 2 && is_value(row->cells[0]) && (row->is_cut || !*row->cells[1]) &&
             cell_kind(row->cells[2]) == CELL_TEXT)
        return row_error(reader, "this count lacks the time that it ran; was the line cut off?");
    return 0;
}

static int read_perf_stat(struct profile *profile, struct input *input)
{
    struct stat_reader reader = {profile, input,
                                 .row.separator = find_separator(input_peek(input))};
    int result = 0;
    while (reader.row.separator && result >= 0 && (result = csv_row_read(&reader.row, input)) > 0)
        result = read_row(&reader);
    char *uncounted = strlist_join(&reader.uncounted.list, ", ");
    if (*uncounted)
        profile_warn(profile, "%s: the machine did not count %.400s", input->name, uncounted);
    if (result >= 0 && !profile->series_count)
        result = *uncounted ? error_set("%s holds no results: the machine did not count %.400s",
                                        input->name, uncounted)
                            : error_set("%s:1: no counts; write them with: LC_ALL=C perf stat -x, "
                                        "-o FILE COMMAND",
                                        input->name);
    free(uncounted);
    start_run(&reader);
    names_free(&reader.uncounted);
    csv_row_free(&reader.row);
    return result;
}

const struct format perf_stat_format = {
    .name = "perf-stat",
    .summary = "the counts of Linux's perf stat -x",
    .detect = detect_perf_stat,
    .read = read_perf_stat,
};
