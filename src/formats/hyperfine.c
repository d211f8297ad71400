/*
 * hyperfine's JSON and CSV: a row for each command. The JSON has the time and exit code of each
 * run, in two lists up to version 1, and as a list of "measurements" from version 2.
 */
#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "formats/benchmark_json.h"
#include "formats/format.h"
#include "formats/units.h"
#include "util/buffer.h"
#include "util/hash.h"
#include "util/names.h"
#include "util/number.h"
#include "util/text.h"

/*
 * hyperfine writes each command with its parameters filled in. This finds the command as it was
 * typed: `sleep 0.{n}1` from `sleep 0.11` and `sleep 0.21`. Start from a zeroed struct, note every
 * command of the file, and then ask for each.
 */
/* The patterns that would explain some command, and how many commands each explains. */
struct command_patterns {
    struct names hashes;
    size_t *votes;
    size_t count, capacity;
};

struct filled_command {
    const char *text;
    const char *key, *value; /* of the parameter; the value is not empty */
};

/* Every subset of the places is tried. */
enum { PLACES_MAX = 6 };

/* Where the value occurs in a command, from left to right. */
struct places {
    size_t offsets[PLACES_MAX];
    size_t count;
    unsigned words; /* a bit for each place where the value is a word of its own */
};

static const struct benchmark_metric user = {.name = "user", .unit = "ns", .is_detail = true};
static const struct benchmark_metric kernel = {.name = "system", .unit = "ns", .is_detail = true};
static const struct benchmark_metric rss = {.name = "rss", .unit = "B", .is_detail = true};

struct hyperfine_reader {
    struct benchmark_json json;
    double peak; /* the largest memory_usage_byte so far */
    struct command_patterns patterns;
};

struct runs {
    size_t count, failed;
    int usual_code; /* the code with which every run ended, or else 0 */
};

/* 2 if the value is a whole word there, 1 if it is a whole number, and otherwise 0. */
static int likelihood(const struct filled_command *command, const char *at)
{
    const unsigned char before = at > command->text ? (unsigned char)at[-1] : ' ';
    const unsigned char after = (unsigned char)at[strlen(command->value)];
    return (!isalnum(before) && !isalnum(after)) + (!isdigit(before) && !isdigit(after));
}

/* Where there are too many, it keeps the likeliest. */
static struct places find_places(const struct filled_command *command)
{
    struct places places = {0};
    for (int least = 0; least <= 2; least++) {
        places = (struct places){0};
        const char *at = command->text;
        for (; (at = strstr(at, command->value)); at++) {
            if (likelihood(command, at) < least)
                continue;
            if (places.count == PLACES_MAX)
                break;
            places.words |= (unsigned)(likelihood(command, at) == 2) << places.count;
            places.offsets[places.count++] = (size_t)(at - command->text);
        }
        if (!at)
            break;
    }
    return places;
}

/* False if the chosen places overlap. */
static bool write_pattern(struct buffer *out, const struct filled_command *command,
                          const struct places *places, unsigned chosen)
{
    size_t copied = 0;
    buffer_free(out);
    for (size_t i = 0; i < places->count; i++) {
        if (!(chosen >> i & 1))
            continue;
        if (places->offsets[i] < copied)
            return false;
        buffer_add(out, command->text + copied, places->offsets[i] - copied);
        buffer_printf(out, "{%s}", command->key);
        copied = places->offsets[i] + strlen(command->value);
    }
    buffer_add_text(out, command->text + copied);
    return true;
}

static struct number_text hash_of(const struct buffer *pattern)
{
    struct number_text hash;
    snprintf(hash.text, sizeof(hash.text), "%" PRIx64, hash_text(HASH_START, pattern->data));
    return hash;
}

static void command_patterns_note(struct command_patterns *patterns,
                                  const struct filled_command *command)
{
    const struct places places = find_places(command);
    struct buffer pattern = {0};
    for (unsigned chosen = 0; chosen < 1U << places.count; chosen++) {
        if (!write_pattern(&pattern, command, &places, chosen))
            continue;
        const size_t number = names_intern(&patterns->hashes, hash_of(&pattern).text);
        if (number == patterns->count)
            (void)ARRAY_PUSH(patterns->votes, patterns->count, patterns->capacity);
        patterns->votes[number]++;
    }
    buffer_free(&pattern);
}

static char *command_patterns_best(const struct command_patterns *patterns,
                                   const struct filled_command *command)
{
    const struct places places = find_places(command);
    const unsigned subsets = 1U << places.count;
    const unsigned likeliest = places.words ? places.words : subsets - 1;
    struct buffer pattern = {0};
    unsigned best = 0;
    size_t most = 0;
    for (unsigned i = 0; i < subsets; i++) {
        const unsigned chosen = i ^ likeliest; /* which comes first, and so wins a tie */
        size_t number = 0;
        if (write_pattern(&pattern, command, &places, chosen) &&
            names_find(&number, &patterns->hashes, hash_of(&pattern).text) &&
            patterns->votes[number] > most) {
            most = patterns->votes[number];
            best = chosen;
        }
    }
    write_pattern(&pattern, command, &places, best);
    return buffer_detach(&pattern);
}

static void command_patterns_free(struct command_patterns *patterns)
{
    names_free(&patterns->hashes);
    free(patterns->votes);
}

static const struct benchmark_layout layout = {
    "results",
    "command",
    {"command,mean,stddev,median,user,system", "command,time_wall_clock_unit"}};

static enum format_confidence detect_hyperfine(const char *start)
{
    if (benchmark_layout_find_table(&layout, start))
        return FORMAT_CERTAIN;
    return json_start_has_key(start, "results", 1) && json_start_has_key(start, "command", 3)
               ? FORMAT_CERTAIN
               : FORMAT_NO;
}

static const cJSON *parameters_of(const cJSON *row)
{
    const cJSON *parameters = json_member(row, "parameters");
    return cJSON_IsObject(parameters) ? parameters : NULL;
}

/* Version 1 puts the name that the user gave in place of the command. */
static const char *name_of(const cJSON *row)
{
    const char *name = json_member_text_or(row, "name", NULL);
    return name && strlen(name) <= BENCHMARK_NAME_MAX ? name : json_member_text(row, "command");
}

static const cJSON *unwrap(const cJSON *item)
{
    return cJSON_IsObject(item) ? json_member(item, "value") : item;
}

/* Old versions have one parameter, unnamed. */
static const cJSON *first_parameter(const cJSON *row)
{
    const cJSON *parameters = parameters_of(row);
    return parameters ? json_first(parameters) : json_member(row, "parameter");
}

/* The command has no value if no parameter is a size, as in the row of --reference. */
static struct filled_command command_of(double *size, const cJSON *row)
{
    struct filled_command command = {.text = name_of(row)};
    struct benchmark_name numeric = {0};
    const cJSON *parameters[BENCHMARK_NUMBERS_MAX];
    for (const cJSON *item = first_parameter(row);
         item && numeric.number_count < BENCHMARK_NUMBERS_MAX;
         item = parameters_of(row) ? item->next : NULL) {
        struct benchmark_number number = {
            .hint = benchmark_size_hint(item->string, strlen(item->string))};
        parameters[numeric.number_count] = item;
        const char *value = cJSON_GetStringValue(unwrap(item));
        if (value && benchmark_parse_size(&number.value, value, strlen(value)))
            benchmark_name_add_number(&numeric, number);
    }
    if (!numeric.number_count)
        return command;
    const size_t chosen = benchmark_name_choose_size(&numeric);
    *size = numeric.numbers[chosen].value;
    command.key = parameters[chosen]->string;
    command.value = unwrap(parameters[chosen])->valuestring;
    return command;
}

/* Lists the other parameters. Returns whether one is only in --prepare or --setup. */
static bool list_parameters(struct buffer *out, const cJSON *row,
                            const struct filled_command *command)
{
    bool is_any_hidden = false;
    for (const cJSON *item = json_first(parameters_of(row)); item; item = item->next) {
        const char *value = cJSON_GetStringValue(unwrap(item));
        if (!value || text_equal(item->string, command->key))
            continue;
        buffer_printf(out, "%s%s = %s", out->length ? ", " : " (", item->string, value);
        is_any_hidden = is_any_hidden || !strstr(command->text, value);
    }
    buffer_add_text(out, out->length ? ")" : "");
    return is_any_hidden;
}

static size_t add_benchmark(struct hyperfine_reader *reader, const cJSON *row, int exit_code)
{
    struct benchmark_number size = {0};
    const struct filled_command command = command_of(&size.value, row);
    char *pattern =
        command.value ? command_patterns_best(&reader->patterns, &command) : xstrdup(command.text);
    char *text = exit_code ? xformat("%s (exit code %d)", pattern, exit_code) : xstrdup(pattern);
    struct buffer parameters = {0};
    const bool is_long = list_parameters(&parameters, row, &command);
    const struct benchmark_name name = {.text = text,
                                        .long_suffix = parameters.data,
                                        .is_long = is_long,
                                        .numbers = {size},
                                        .number_count = command.value != NULL};
    const size_t benchmark = benchmark_set_add(&reader->json.set, &name);
    free(pattern);
    free(text);
    buffer_free(&parameters);
    return benchmark;
}

/* A run that a signal ended has null, or in later versions 128 and the signal's number. */
static bool has_failed(const cJSON *code)
{
    return code && !(cJSON_IsNumber(code) && code->valuedouble == 0);
}

static void count_run(struct runs *runs, const cJSON *code)
{
    enum { FIRST_SHELL_CODE = 126 }; /* could not be run, or was killed */
    const int number = code && code->valueint < FIRST_SHELL_CODE ? code->valueint : 0;
    runs->usual_code = !runs->count++ || number == runs->usual_code ? number : 0;
    runs->failed += has_failed(code);
}

static int count_runs(struct runs *out, const struct json_file *file, const cJSON *row)
{
    const cJSON *times = json_member(row, "times");
    const cJSON *codes = json_member(row, "exit_codes");
    if (times && !cJSON_IsNull(times) && !cJSON_IsArray(times))
        return json_file_error(file, times, "\"times\" must be a list of seconds");
    if (codes && !cJSON_IsArray(codes))
        return json_file_error(file, codes, "\"exit_codes\" must be a list");
    const cJSON *first = json_first(codes);
    for (const cJSON *code = first; code; code = code->next)
        count_run(out, code);
    for (const cJSON *run = json_first(json_member(row, "measurements")); run; run = run->next)
        count_run(out, json_member(run, "exit_code"));
    const size_t time_count = (size_t)cJSON_GetArraySize(times);
    if (first && time_count && time_count != out->count)
        return json_file_error(file, codes,
                               "the list of exit codes has %zu, but that of times has %zu",
                               out->count, time_count);
    return 0;
}

/* Adds a list with an item for each run, without the runs that have a failure in `codes`. */
static int add_runs(struct benchmark_json *json, size_t benchmark, const cJSON *row,
                    const cJSON *codes)
{
    const cJSON *code = json_first(codes);
    for (const cJSON *item = json_first(json_member(row, "times")); item; item = item->next) {
        double time = NAN;
        if (benchmark_json_time(&time, json, item, NS_PER_SECOND) < 0)
            return ERROR_FAILED;
        if (isnan(time))
            benchmark_set_warn(&json->set, BENCHMARK_NOT_FINITE, json_member_text(row, "command"));
        if (!has_failed(code))
            benchmark_set_add_value(&json->set, benchmark, &benchmark_wall, VALUE_RUN, time);
        code = code ? code->next : NULL;
    }
    return 0;
}

static const struct {
    const char *key;
    const struct benchmark_metric *metric;
} measures[] = {{"time_wall_clock", &benchmark_wall},
                {"time_user", &user},
                {"time_system", &kernel},
                {"memory_peak_resident", &rss}};

static int add_measure(struct benchmark_json *json, size_t benchmark,
                       const struct benchmark_metric *metric, enum value_kind kind,
                       const cJSON *value, const char *unit)
{
    struct unit_conversion conversion;
    double amount = NAN;
    unit = unit ? unit : metric == &rss ? "B" : "s";
    if (!unit_find(&conversion, unit) || !text_equal(conversion.unit, metric->unit))
        return json_file_error(&json->file, value, "'%.40s' is no unit of %s", unit, metric->name);
    if (benchmark_json_time(&amount, json, value, conversion.factor) < 0)
        return ERROR_FAILED;
    benchmark_set_add_value(&json->set, benchmark, metric, kind, amount);
    return 0;
}

static const cJSON *column_of(const cJSON *row, const char *measure, const char *figure)
{
    char *key = xformat("%s_%s", measure, figure);
    const cJSON *cell = json_member(row, key);
    free(key);
    return cell;
}

/* Version 2. Its runs outrank the median, which is all that its CSV has. */
static int add_measurements(struct benchmark_json *json, size_t benchmark, const cJSON *row,
                            bool is_whole)
{
    int result = 0;
    for (size_t i = 0; i < COUNT_OF(measures) && !result; i++) {
        const char *key = measures[i].key;
        const cJSON *summary = json_member(json_member(row, "summary"), key);
        const cJSON *unit = summary ? json_member(summary, "unit") : column_of(row, key, "unit");
        if (is_whole)
            result = add_measure(json, benchmark, measures[i].metric, VALUE_MEDIAN,
                                 summary ? json_member(summary, "median")
                                         : column_of(row, key, "median"),
                                 cJSON_GetStringValue(unit));
        for (const cJSON *run = json_first(json_member(row, "measurements")); run && !result;
             run = run->next) {
            const cJSON *measure = json_member(run, key);
            if (is_whole || !has_failed(json_member(run, "exit_code")))
                result = add_measure(json, benchmark, measures[i].metric, VALUE_RUN,
                                     unwrap(measure), json_member_text(measure, "unit"));
        }
    }
    return result;
}

/*
 * memory_usage_byte is the peak of all of hyperfine's children so far. So the last run's is that
 * of the command only if it lies above that of all commands before. Otherwise it is just a bound.
 */
static double take_own_peak(struct hyperfine_reader *reader, const cJSON *row)
{
    const double before = reader->peak;
    for (const cJSON *item = json_first(json_member(row, "memory_usage_byte")); item;
         item = item->next)
        reader->peak = fmax(reader->peak, cJSON_GetNumberValue(item));
    return reader->peak > before ? reader->peak : NAN;
}

/* hyperfine keeps only the means of these, over all runs. */
static int add_cpu_times(struct benchmark_json *json, size_t benchmark, const cJSON *row)
{
    double user_time = NAN;
    double system_time = NAN;
    if (benchmark_json_time(&user_time, json, json_member(row, "user"), NS_PER_SECOND) < 0 ||
        benchmark_json_time(&system_time, json, json_member(row, "system"), NS_PER_SECOND) < 0)
        return ERROR_FAILED;
    benchmark_set_add_value(&json->set, benchmark, &user, VALUE_MEAN, user_time);
    benchmark_set_add_value(&json->set, benchmark, &kernel, VALUE_MEAN, system_time);
    return 0;
}

static int read_row(struct hyperfine_reader *reader, const cJSON *row)
{
    struct benchmark_json *json = &reader->json;
    const char *command = name_of(row);
    struct runs runs = {0};
    if (count_runs(&runs, &json->file, row) < 0)
        return ERROR_FAILED;
    /* For grep or diff that may be the normal end, but it is never compared with a success. */
    if (runs.usual_code)
        benchmark_set_warn(&json->set,
                           "'%s' failed with exit code %d in every run; its times are kept apart",
                           command, runs.usual_code);
    else if (runs.failed)
        benchmark_set_warn(&json->set, "'%s' failed in %zu of %zu runs; those are left out",
                           command, runs.failed, runs.count);
    if (runs.failed && runs.failed == runs.count)
        benchmark_set_note_failure(&json->set, command);
    const bool is_whole = runs.usual_code || !runs.failed;
    const size_t benchmark = add_benchmark(reader, row, runs.usual_code);
    if (json_member(row, "measurements") || json_member(row, "summary") ||
        json_member(row, "time_wall_clock_unit"))
        return add_measurements(json, benchmark, row, is_whole);
    int result = 0;
    if (json_first(json_member(row, "times")))
        result = add_runs(json, benchmark, row, is_whole ? NULL : json_member(row, "exit_codes"));
    else if (is_whole)
        result = benchmark_json_add_summary(json, benchmark, command, row);
    const double peak = take_own_peak(reader, row);
    if (result < 0 || !is_whole)
        return result;
    benchmark_set_add_value(&json->set, benchmark, &rss, VALUE_MEAN, peak);
    return add_cpu_times(json, benchmark, row);
}

static int read_hyperfine(struct profile *profile, struct input *input)
{
    struct hyperfine_reader reader = {0};
    int result = benchmark_json_open(&reader.json, profile, input, &layout);
    for (const cJSON *row = json_first(reader.json.rows); row && !result; row = row->next) {
        double size = 0;
        const struct filled_command command = command_of(&size, row);
        if (command.value)
            command_patterns_note(&reader.patterns, &command);
    }
    for (const cJSON *row = json_first(reader.json.rows); row && !result; row = row->next)
        result = read_row(&reader, row);
    command_patterns_free(&reader.patterns);
    return benchmark_json_finish(&reader.json, result);
}

const struct format hyperfine_format = {
    .name = "hyperfine",
    .summary = "hyperfine's JSON or CSV",
    .detect = detect_hyperfine,
    .read = read_hyperfine,
    .may_be_table = true,
};
