/*
 * The text of `go test -bench`: lines of a name, a number of iterations and pairs of a value and a
 * unit, among settings such as `pkg: hash/crc32` and anything that the tests print.
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "formats/benchmark_set.h"
#include "formats/format.h"
#include "formats/units.h"
#include "util/file.h"
#include "util/text.h"

#define BLANKS " \t"
#define DIGITS "0123456789"

enum { SETTINGS_MAX = 32, SETTING_BYTES_MAX = 512 };

struct setting {
    char *key;
    char *first; /* its value when a result first had it, or NULL */
    char *value;
};

struct go_reader {
    struct input *input;
    struct benchmark_set set;
    char *package;
    char *pending; /* a name whose figures the benchmark's own output has pushed to a later line */
    struct setting settings[SETTINGS_MAX];
    size_t setting_count;
    struct names higher_units, lower_units; /* as Unit lines declare */
};

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, BLANKS);
}

static const char *word_end(const char *at)
{
    return at + strcspn(at, BLANKS "\n");
}

/* "Benchmarking" is prose. */
static bool starts_with_name(const char *line)
{
    const char *rest = text_after(line, "Benchmark");
    return rest && !islower((unsigned char)*rest);
}

/* What follows the number of iterations at `at`, or NULL if that is not there. */
static const char *after_iterations(const char *at)
{
    at = skip_blanks(at);
    const char *end = at + strspn(at, DIGITS);
    return end > at && end == word_end(at) ? skip_blanks(end) : NULL;
}

/* Whether iterations, a value and a unit such as ns/op stand at `at`. */
static bool has_figures(const char *at, bool needs_time)
{
    const char *value = after_iterations(at);
    if (!value || !isdigit((unsigned char)*value))
        return false;
    const char *unit = skip_blanks(word_end(value));
    return needs_time ? text_after(unit, "ns/op") != NULL
                      : word_end(unit) > unit && !strchr(DIGITS, *unit);
}

static enum format_confidence detect_go_bench(const char *start)
{
    enum format_confidence confidence = FORMAT_NO;
    for (const char *line = start; line; line = strchr(line, '\n')) {
        line += strspn(line, BLANKS "\n");
        if (text_after(line, "goos: ") || text_after(line, "goarch: ") ||
            (starts_with_name(line) && has_figures(word_end(line), true)))
            return FORMAT_CERTAIN;
        /* The second is a package without benchmarks, of which many may come first. */
        if ((starts_with_name(line) && has_figures(word_end(line), false)) ||
            text_after(line, "ok  \t") || text_after(line, "--- FAIL: Benchmark"))
            confidence = FORMAT_LIKELY;
    }
    return confidence;
}

/* Ends the next word with a NUL. Returns NULL if there is none. */
static char *take_word(char **cursor)
{
    char *word = *cursor + strspn(*cursor, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *cursor = end + (*end != '\0');
    *end = '\0';
    return *word ? word : NULL;
}

static void read_setting(struct go_reader *reader, char *line)
{
    char *colon = line + strcspn(line, BLANKS ":ABCDEFGHIJKLMNOPQRSTUVWXYZ");
    if (!islower((unsigned char)*line) || *colon != ':' || !strchr(BLANKS, colon[1]) ||
        strlen(line) > SETTING_BYTES_MAX)
        return;
    *colon = '\0';
    const char *value = skip_blanks(colon + 1);
    if (text_equal(line, "pkg")) {
        replace_string(&reader->package, *value ? value : NULL);
        return;
    }
    size_t i = 0;
    while (i < reader->setting_count && !text_equal(reader->settings[i].key, line))
        i++;
    if (i == reader->setting_count && i < SETTINGS_MAX)
        reader->settings[reader->setting_count++].key = xstrdup(line);
    if (i < SETTINGS_MAX)
        replace_string(&reader->settings[i].value, value);
}

static void read_unit_line(struct go_reader *reader, char *rest)
{
    const char *unit = take_word(&rest);
    for (const char *word = NULL; unit && (word = take_word(&rest));) {
        if (text_equal(word, "better=higher"))
            names_intern(&reader->higher_units, unit);
        else if (text_equal(word, "better=lower"))
            names_intern(&reader->lower_units, unit);
    }
}

/* Results under another cpu or note are no repetitions of the earlier ones. */
static void add_changed_settings(struct buffer *out, struct go_reader *reader)
{
    for (size_t i = 0; i < reader->setting_count; i++) {
        struct setting *setting = &reader->settings[i];
        if (!setting->first)
            setting->first = xstrdup(setting->value);
        if (!text_equal(setting->first, setting->value))
            buffer_printf(out, " (%s: %s)", setting->key, setting->value);
    }
}

/* Where the -8 starts that tells GOMAXPROCS, or else the end of the name. */
static const char *find_processors(const char *name)
{
    const char *dash = strrchr(name, '-');
    return dash && dash[1] && !dash[1 + strspn(dash + 1, DIGITS)] ? dash : name + strlen(name);
}

/* The last part of an import path, before a major version such as v3. */
static char *package_prefix(const char *path)
{
    const char *base = path_base(path);
    const bool is_version =
        base > path && *base == 'v' && base[1] && !base[1 + strspn(base + 1, DIGITS)];
    char *named = xstrndup(path, is_version ? (size_t)(base - 1 - path) : strlen(path));
    char *prefix = xformat("%s.", path_base(named));
    free(named);
    return prefix;
}

static size_t add_benchmark(struct go_reader *reader, const char *full_name)
{
    static const char *const no_options[] = {NULL};
    const char *processors = find_processors(full_name);
    char *text = xstrndup(full_name, (size_t)(processors - full_name));
    char *prefix = reader->package ? package_prefix(reader->package) : NULL;
    char *long_prefix = reader->package ? xformat("%s.", reader->package) : NULL;
    struct buffer suffix = {0};
    buffer_add_text(&suffix, processors);
    add_changed_settings(&suffix, reader);
    struct benchmark_name name = {text, prefix, long_prefix, .long_suffix = suffix.data,
                                  .is_long = true};
    benchmark_name_split_path(&name, no_options);
    const size_t benchmark = benchmark_set_add(&reader->set, &name);
    free(text);
    free(prefix);
    free(long_prefix);
    buffer_free(&suffix);
    return benchmark;
}

static int read_figure(struct go_reader *reader, size_t benchmark, const char *number, char *unit,
                       bool has_time)
{
    char *end = NULL;
    const double value = strtod(number, &end);
    if (*end)
        return input_error(reader->input, "expected a number such as 12.5, not '%.40s'", number);
    if (!unit)
        return input_error(reader->input, "the value %.40s has no unit; was the line cut off?",
                           number);
    const bool is_higher = names_has(&reader->higher_units, unit);
    const bool is_declared = is_higher || names_has(&reader->lower_units, unit);
    double factor = 1;
    struct benchmark_metric metric = benchmark_read_unit(&factor, unit, has_time);
    if (value < 0 && text_equal(metric.name, "wall"))
        return input_error(reader->input, "a time cannot be negative, but this is %.40s", number);
    if (is_declared) {
        metric.higher_is_better = is_higher;
        metric.is_detail = false;
    }
    const double converted = unit_convert(value, factor);
    if (!isfinite(converted))
        benchmark_set_warn(&reader->set, "%s:%zu: a value that is not finite is left out",
                           reader->input->name, reader->input->line);
    benchmark_set_add_value(&reader->set, benchmark, &metric, VALUE_RUN, converted);
    return 0;
}

/* `rest` starts with the iterations. */
static int read_figures(struct go_reader *reader, const char *name, char *rest)
{
    if (benchmark_check_name(name) < 0)
        return error_prefix("%s:%zu", reader->input->name, reader->input->line);
    const bool has_time = strstr(rest, "ns/op") != NULL;
    const char *iterations = take_word(&rest);
    const char *number = take_word(&rest);
    if (!number)
        return input_error(reader->input, "'%.80s' has no value; was the line cut off?", name);
    if (!iterations[strspn(iterations, "0")]) {
        benchmark_set_warn(&reader->set, "'%s' ran no iterations, and is left out", name);
        return 0;
    }
    const size_t benchmark = add_benchmark(reader, name);
    for (; number; number = take_word(&rest))
        if (read_figure(reader, benchmark, number, take_word(&rest), has_time) < 0)
            return ERROR_FAILED;
    return 0;
}

static void add_failure(struct go_reader *reader, const char *start)
{
    char *name = xstrndup(start, (size_t)(word_end(start) - start));
    if (starts_with_name(name))
        benchmark_set_fail(&reader->set, name, NULL);
    else
        benchmark_set_warn(&reader->set, "the test '%s' failed", name);
    free(name);
}

static bool report_failure(struct go_reader *reader, const char *line)
{
    const char *failed = text_after(line, "--- FAIL: ");
    const char *skipped = text_after(line, "--- SKIP: Benchmark");
    if (failed)
        add_failure(reader, failed);
    else if (skipped)
        benchmark_set_warn(&reader->set, "'Benchmark%.*s' was skipped",
                           (int)(word_end(skipped) - skipped), skipped);
    else if (text_after(line, "panic: ") || text_after(line, "FAIL\t"))
        benchmark_set_warn(&reader->set, "%s:%zu: results may be missing after '%.200s'",
                           reader->input->name, reader->input->line, line);
    else
        return false;
    replace_string(&reader->pending, NULL);
    return true;
}

/* The name may also stand alone, or before a failure, prose or what the benchmark prints. */
static int read_named_line(struct go_reader *reader, char *rest)
{
    const char *name = take_word(&rest);
    const char *value = after_iterations(rest);
    const bool has_time = strstr(rest, "ns/op") != NULL;
    const bool is_result =
        value && (has_time || !*value || strchr(DIGITS "+-", *value) || text_after(value, "NaN"));
    replace_string(&reader->pending, is_result ? NULL : name);
    if (is_result)
        return read_figures(reader, name, rest);
    if (!report_failure(reader, skip_blanks(rest)) && has_time)
        benchmark_set_warn(&reader->set,
                           "%s:%zu: left out, as no number of iterations follows '%.80s'",
                           reader->input->name, reader->input->line, name);
    return 0;
}

static int read_line(struct go_reader *reader, char *line)
{
    char *rest = line + strspn(line, BLANKS);
    if (starts_with_name(rest))
        return read_named_line(reader, rest);
    if (reader->pending && has_figures(rest, true))
        return read_figures(reader, reader->pending, rest);
    if (text_equal(line, "PASS") || text_after(line, "goos: ") || text_after(line, "pkg: "))
        replace_string(&reader->pending, NULL);
    if (text_after(rest, "Unit "))
        read_unit_line(reader, rest + strlen("Unit "));
    else if (!report_failure(reader, rest) && !reader->pending)
        read_setting(reader, line);
    return 0;
}

static bool ends_inside_unit(const char *line)
{
    static const char *const units[] = {"ns/op", "MB/s", "B/op", "allocs/op"};
    const char *last = line + strlen(line);
    while (last > line && !strchr(BLANKS, last[-1]))
        last--;
    for (size_t i = 0; has_figures(word_end(line), false) && i < COUNT_OF(units); i++) {
        const char *missing = text_after(units[i], last);
        if (missing && *missing)
            return true;
    }
    return false;
}

static int read_go_bench(struct profile *profile, struct input *input)
{
    struct go_reader reader = {.input = input, .set = {.profile = profile, .file = input->name}};
    struct line line;
    int result = 0;
    while (result >= 0 && (result = input_next_line(&line, input)) > 0) {
        while (line.length && strchr(BLANKS, line.text[line.length - 1]))
            line.text[--line.length] = '\0';
        result = line.is_cut && ends_inside_unit(line.text)
                     ? input_error(input, "the file ends inside a unit; was it cut off?")
                     : read_line(&reader, line.text);
    }
    for (size_t i = 0; i < reader.setting_count; i++) {
        free(reader.settings[i].key);
        free(reader.settings[i].first);
        free(reader.settings[i].value);
    }
    free(reader.package);
    free(reader.pending);
    names_free(&reader.higher_units);
    names_free(&reader.lower_units);
    return benchmark_set_finish(&reader.set, result);
}

const struct format go_bench_format = {
    .name = "go-bench",
    .summary = "the text of go test -bench",
    .detect = detect_go_bench,
    .read = read_go_bench,
};
