/*
 * Catch2's tables for people. Each follows a heading with the test case and its sections, between
 * two rules. The series get the names that the XML gives, as far as wrapped lines can be joined.
 *
 *     add 100                      5           535     625.95 us    samples, iterations, estimate
 *                         153.793 ns    148.636 ns     161.28 ns    the mean and its bounds
 *                          16.265 ns    9.12861 ns    18.0975 ns    the deviation and its bounds
 *
 * Under --benchmark-no-analysis there is only the first line, with the mean for the estimate.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_set.h"
#include "formats/format.h"
#include "formats/units.h"
#include "util/text.h"

#define TABLE_HEADING "benchmark name  "
#define ADVICE "run the program with --reporter xml --out FILE"

enum { FIGURES_WIDTH = 42, RULE_WIDTH_MIN = FIGURES_WIDTH + 8 };

enum place { IN_TEXT, IN_HEADING, IN_COLUMN_NAMES, IN_TABLE, AT_MEAN, AT_DEVIATION };

/* Text that Catch2 has broken into lines of at most `width`. */
struct wrapped {
    struct buffer text;
    size_t last_length;
};

struct console_reader {
    struct input *input;
    struct benchmark_set set;
    enum place place;
    size_t width; /* of the rules */
    bool has_analysis, has_failed_benchmark;
    struct wrapped heading;
    size_t test_length; /* how much of the heading is the test case's name, or 0 for all */
    /* The lines before a row: all short ones, and those padded as Catch2 pads a name's. */
    struct wrapped loose, padded;
    struct buffer name;
    double mean; /* until the deviation follows, this line may have been that */
};

static enum format_confidence detect_catch2_console(const char *start)
{
    const char *heading = strstr(start, TABLE_HEADING);
    const char *column = heading ? strstr(heading, "  iterations  ") : NULL;
    if (column && column < strchrnul(heading, '\n'))
        return FORMAT_CERTAIN;
    return strstr(start, " host application.\nRun with -? for options") ? FORMAT_CERTAIN
                                                                        : FORMAT_NO;
}

static size_t trimmed_length(const char *text, size_t length)
{
    while (length && text[length - 1] == ' ')
        length--;
    return length;
}

/* Catch2 breaks at a blank, at punctuation, or inside a word that fills the line, with a dash. */
static void wrapped_add(struct wrapped *wrapped, const char *line, size_t length, size_t width)
{
    struct buffer *text = &wrapped->text;
    if (text->length && length) {
        const char *last = text->data + text->length - wrapped->last_length;
        if (wrapped->last_length >= width && strcspn(last, " -") == wrapped->last_length - 1)
            buffer_resize(text, text->length - 1);
        else if (!strchr("/\\-", text->data[text->length - 1]) && !text_ends_with(last, "::") &&
                 *line != '<')
            buffer_add_char(text, ' ');
    }
    if (text->length <= BENCHMARK_NAME_MAX && length) {
        buffer_add(text, line, length);
        wrapped->last_length = length;
    } else {
        wrapped->last_length = 0;
    }
}

static void wrapped_clear(struct wrapped *wrapped)
{
    buffer_free(&wrapped->text);
    wrapped->last_length = 0;
}

/* A section is indented by two. So is the rest of one, if its first word found no room above. */
static void read_heading(struct console_reader *reader, const char *line, size_t length)
{
    struct wrapped *heading = &reader->heading;
    const size_t indent = strspn(line, " ");
    const bool has_overflowed =
        reader->test_length &&
        indent + heading->last_length + 1 + strcspn(line + indent, " ") > reader->width;
    if (indent >= length || heading->text.length > BENCHMARK_NAME_MAX)
        return;
    if (indent == 2 && heading->text.length && !has_overflowed) {
        reader->test_length = reader->test_length ? reader->test_length : heading->text.length;
        buffer_add_char(&heading->text, '/');
        heading->last_length = 0;
    }
    wrapped_add(heading, line + indent, length - indent, reader->width - indent);
}

/* Each returns what follows, or NULL. So does a NULL for `at`. */
static const char *skip_count(const char *at)
{
    at = at ? at + strspn(at, " ") : NULL;
    const size_t digits = at ? strspn(at, "0123456789") : 0;
    return digits && at[digits] == ' ' ? at + digits : NULL;
}

static const char *read_duration(double *out, const char *at)
{
    static const struct {
        const char *name;
        double factor;
    } units[] = {{" ns", 1}, {" us", 1e3}, {" ms", 1e6}, {" s", 1e9}, {" m", 60e9}};
    char *end = NULL;
    if (!at || !isdigit((unsigned char)at[strspn(at, " ")]))
        return NULL;
    const double value = strtod(at, &end);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        const char *rest = text_after(end, units[i].name);
        *out = unit_convert(value, units[i].factor);
        if (rest && strchr(" ", *rest))
            return rest;
    }
    return NULL;
}

static bool read_estimate(double *out, const char *line)
{
    double bound = NAN;
    return read_duration(&bound, read_duration(&bound, read_duration(out, line))) != NULL;
}

static void add_mean(struct console_reader *reader, double mean)
{
    benchmark_set_add_value(&reader->set, benchmark_set_add_words(&reader->set, reader->name.data),
                            &benchmark_wall, VALUE_MEAN, mean);
}

/* An editor may have cut the padding off, and then every short line counts. */
static int name_row(struct console_reader *reader, const struct line *line, size_t column)
{
    struct wrapped *own = line->text[line->length - 1] == ' ' ? &reader->padded : &reader->loose;
    wrapped_add(own, line->text, trimmed_length(line->text, column), column - 2);
    buffer_free(&reader->name);
    buffer_printf(&reader->name, "%s%s%s", buffer_text(&reader->heading.text),
                  reader->heading.text.length && own->text.length ? "/" : "",
                  buffer_text(&own->text));
    return benchmark_set_check_path(&reader->set, reader->name.data) < 0
               ? error_prefix("%s:%zu", reader->input->name, reader->input->line)
               : 0;
}

static void add_failed_row(struct console_reader *reader, const char *rest)
{
    const char *end = strrchr(rest, ')');
    char *message = xstrndup(rest, end ? (size_t)(end - rest) : strlen(rest));
    benchmark_set_fail(&reader->set, reader->name.data, message);
    reader->has_failed_benchmark = true;
    free(message);
}

static int read_table_line(struct console_reader *reader, const struct line *line, size_t length)
{
    const size_t column = reader->width - FIGURES_WIDTH;
    const char *figures = length > column ? line->text + column : "";
    const char *failure = strstr(figures, "Benchmark failed (");
    double time = NAN;
    if (length && length <= column - 2 && *line->text != ' ') {
        wrapped_add(&reader->loose, line->text, length, column - 2);
        if (line->length > column)
            wrapped_add(&reader->padded, line->text, length, column - 2);
        return 0;
    }
    if (failure || read_duration(&time, skip_count(skip_count(figures)))) {
        if (name_row(reader, line, column) < 0)
            return ERROR_FAILED;
        if (failure)
            add_failed_row(reader, strchr(failure, '(') + 1);
        else if (reader->has_analysis)
            reader->place = AT_MEAN;
        else
            add_mean(reader, time);
    } else if (read_estimate(&time, line->text) ||
               read_duration(&time, skip_count(skip_count(line->text)))) {
        return input_error(reader->input, "these figures have lost their benchmark; " ADVICE);
    }
    wrapped_clear(&reader->loose);
    wrapped_clear(&reader->padded);
    return 0;
}

static void read_rule(struct console_reader *reader, size_t length)
{
    reader->width = length;
    if (reader->place == IN_COLUMN_NAMES) {
        reader->place = IN_TABLE;
    } else if (reader->place == IN_HEADING) {
        reader->place = IN_TEXT;
    } else {
        wrapped_clear(&reader->heading);
        reader->test_length = 0;
        reader->has_failed_benchmark = false;
        reader->place = IN_HEADING;
    }
    wrapped_clear(&reader->loose);
    wrapped_clear(&reader->padded);
}

static void add_failed_test(struct console_reader *reader)
{
    const struct buffer *heading = &reader->heading.text;
    char *name =
        xstrndup(buffer_text(heading), reader->test_length ? reader->test_length : heading->length);
    if (!reader->has_failed_benchmark)
        benchmark_set_fail_test(&reader->set, name);
    free(name);
}

static int read_figures(struct console_reader *reader, const char *line)
{
    double figure = NAN;
    if (!read_estimate(&figure, line))
        return input_error(reader->input,
                           "'%s' needs a line for its mean and one for its deviation; " ADVICE,
                           reader->name.data);
    if (reader->place == AT_DEVIATION)
        add_mean(reader, reader->mean);
    reader->mean = figure;
    reader->place = reader->place == AT_MEAN ? AT_DEVIATION : IN_TABLE;
    return 0;
}

static int read_line(struct console_reader *reader, const struct line *line)
{
    const size_t length = trimmed_length(line->text, line->length);
    if (reader->place == AT_MEAN || reader->place == AT_DEVIATION)
        return length ? read_figures(reader, line->text) : 0;
    if (length >= RULE_WIDTH_MIN && strspn(line->text, "-") == length) {
        read_rule(reader, length);
    } else if (text_after(line->text, TABLE_HEADING) && strstr(line->text, " iterations ")) {
        reader->has_analysis = !strstr(line->text, " mean");
        reader->place = IN_COLUMN_NAMES;
    } else if (reader->place == IN_HEADING) {
        read_heading(reader, line->text, length);
    } else if (text_ends_with(line->text, ": FAILED:")) {
        add_failed_test(reader);
    } else if (reader->place == IN_TABLE) {
        return read_table_line(reader, line, length);
    }
    return 0;
}

static int read_catch2_console(struct profile *profile, struct input *input)
{
    struct console_reader reader = {.input = input,
                                    .set = {.profile = profile, .file = input->name}};
    struct line line;
    int result = 0;
    while (result >= 0 && (result = input_next_line(&line, input)) > 0) {
        line_drop_colours(&line);
        result = read_line(&reader, &line);
    }
    if (result >= 0 && (reader.place == AT_MEAN || reader.place == AT_DEVIATION))
        result = input_error(input, "the file ends inside the figures of '%s'; was it cut off?",
                             reader.name.data);
    wrapped_clear(&reader.heading);
    wrapped_clear(&reader.loose);
    wrapped_clear(&reader.padded);
    buffer_free(&reader.name);
    return benchmark_set_finish(&reader.set, result);
}

const struct format catch2_console_format = {
    .name = "catch2-console",
    .summary = "Catch2's tables for people",
    .detect = detect_catch2_console,
    .read = read_catch2_console,
};
