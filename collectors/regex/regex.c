/* The regex collector: the numbers that a program prints. */
#include <ctype.h>
#include <stdlib.h>

#include "collectors/regex/pattern.h"
#include "collectors/regex/quantity.h"
#include "plugin/collector.h"
#include "profile/inferred_traits.h"
#include "util/text.h"

enum stream_choice { FROM_STDOUT = OUTPUT_STDOUT, FROM_STDERR = OUTPUT_STDERR, FROM_BOTH };

struct regex_options {
    struct strlist patterns;
    struct strlist names, units, metrics, better; /* one for all patterns, or one for each */
    bool higher_is_better, is_optional;
    enum stream_choice stream;
    enum decimal_mark decimal;
};

/* One pattern's search of one run's output. */
struct search {
    const struct collection *collection;
    struct profile *results;
    size_t index;
    size_t sample_count;
};

static const char *setting_of(const struct strlist *list, size_t index)
{
    return list->count ? list->items[list->count > 1 ? index : 0] : NULL;
}

/* What the output says goes before the option. */
static const char *label_of(const char *group, const struct strlist *list, size_t index,
                            const char *fallback)
{
    const char *setting = setting_of(list, index);
    return group ? group : setting && *setting ? setting : fallback;
}

static bool is_higher_better(const struct search *search, bool is_rate)
{
    const struct regex_options *options = search->collection->options;
    const char *better = setting_of(&options->better, search->index);
    if (better)
        return text_equal(better, "higher");
    return options_given(search->collection->given, "higher-is-better") ? options->higher_is_better
                                                                        : is_rate;
}

static int read_size(double *out, const char *text, enum decimal_mark mark)
{
    struct quantity size;
    if (quantity_read(&size, text, NULL, mark) < 0)
        return error_prefix("the size");
    free(size.unit);
    *out = size.value;
    return size.value < 0 ? error_set("the size '%.60s' is negative", text) : 0;
}

static int add_sample(struct search *search, const struct match *match)
{
    const struct regex_options *options = search->collection->options;
    char *const *groups = match->groups;
    const char *unit = label_of(groups[ROLE_UNIT], &options->units, search->index, NULL);
    struct quantity quantity;
    double size = 0;
    if ((groups[ROLE_SIZE] && read_size(&size, groups[ROLE_SIZE], options->decimal) < 0) ||
        quantity_read(&quantity, groups[ROLE_VALUE], unit, options->decimal) < 0)
        return ERROR_FAILED;
    struct series *series = profile_series(
        search->results,
        label_of(groups[ROLE_NAME], &options->names, search->index, search->collection->name),
        label_of(groups[ROLE_METRIC], &options->metrics, search->index, quantity.metric),
        quantity.unit);
    free(quantity.unit);
    if (series->count && !series->sizes != !groups[ROLE_SIZE])
        return error_set("only some numbers of '%s' have a size; give the others another name",
                         series->name);
    series->traits.higher_is_better = is_higher_better(search, quantity.is_rate);
    series_add_at(series, groups[ROLE_SIZE] ? &size : NULL, quantity.value);
    search->sample_count++;
    return 0;
}

static bool is_digit_after_mark(char mark, char digit)
{
    return (mark == '.' || mark == ',') && isdigit((unsigned char)digit);
}

/* Whether the number goes on beyond the match, as when (\d+) meets 1,234.5. */
static bool is_part_of_number(const struct match *match, const char *text)
{
    const char *start = text + match->value_start;
    const char *end = text + match->value_end;
    const bool has_exponent = (*end == 'e' || *end == 'E') &&
                              isdigit((unsigned char)end[1 + (end[1] == '-' || end[1] == '+')]);
    return (match->value_start == match->start && match->start >= 2 &&
            is_digit_after_mark(start[-1], start[-2])) ||
           (match->value_end == match->end && *end &&
            (is_digit_after_mark(end[0], end[1]) || has_exponent));
}

static int search_text(struct search *search, struct regex_pattern *pattern,
                       const struct buffer *text)
{
    struct match match = {0};
    int result = 0;
    while (!result && (result = regex_pattern_next(&match, pattern, text)) > 0) {
        result = match.groups[ROLE_VALUE] ? add_sample(search, &match) : 0;
        if (match.groups[ROLE_VALUE] && is_part_of_number(&match, buffer_text(text)))
            profile_warn(search->results,
                         "pattern %zu takes only a part of a longer number; (\\S+) takes it whole",
                         search->index + 1);
    }
    match_free(&match);
    return result;
}

static int search_output(struct profile *results, const struct collection *collection, size_t index,
                         const struct buffer texts[OUTPUT_STREAMS])
{
    static const char *const places[] = {"stdout", "stderr", "the command's output"};
    const struct regex_options *options = collection->options;
    const char *source = options->patterns.items[index];
    struct regex_pattern **patterns = collection->state;
    struct search search = {collection, results, index, 0};
    for (enum output_stream stream = 0; stream < OUTPUT_STREAMS; stream++)
        if (search_text(&search, patterns[index], &texts[stream]) < 0)
            return error_prefix("the pattern '%s'", source);
    if (search.sample_count)
        return 0;
    const bool is_empty = !texts[OUTPUT_STDOUT].length && !texts[OUTPUT_STDERR].length;
    return error_set_code(ERROR_NOT_FOUND, "the pattern '%s' matches nothing in %s%s", source,
                          places[options->stream], is_empty ? ", which is empty" : "");
}

/* An older commit may lack the line of one pattern, and its other numbers are still worth having.
 */
static int read_output(struct profile *results, const struct collection *collection,
                       const struct supervised_result *run)
{
    const struct regex_options *options = collection->options;
    struct buffer texts[OUTPUT_STREAMS] = {0};
    int result = 0;
    for (enum output_stream stream = 0; stream < OUTPUT_STREAMS; stream++)
        if ((result = regex_pattern_prepare_text(&texts[stream], &run->kept[stream])) < 0)
            goto done;
    for (size_t i = 0; i < options->patterns.count && !result; i++) {
        result = search_output(results, collection, i, texts);
        if (result == ERROR_NOT_FOUND && options->is_optional) {
            profile_warn(results, "%s", error_message());
            result = 0;
        }
    }
done:
    for (enum output_stream stream = 0; stream < OUTPUT_STREAMS; stream++)
        buffer_free(&texts[stream]);
    if (result < 0)
        return result;
    return results->series_count ? 0 : ERROR_NOT_FOUND;
}

static int measure(struct collection *collection, const struct collector_run *run)
{
    const struct regex_options *options = collection->options;
    struct supervised_result result;
    struct profile results = {0};
    run->command->keeps[OUTPUT_STDOUT] = options->stream != FROM_STDERR;
    run->command->keeps[OUTPUT_STDERR] = options->stream != FROM_STDOUT;
    const int status = collection_execute(&result, collection, run);
    if (status == 0 && result.end == SUPERVISED_OK) {
        const bool is_read = read_output(&results, collection, &result) == 0;
        profile_infer_traits(&results);
        if (is_read)
            collection_add_results(collection, run, &results);
        else
            collection_refuse_run(collection, &result);
    }
    profile_free(&results);
    supervised_result_free(&result);
    return status;
}

static int finish(struct collection *collection)
{
    const struct regex_options *options = collection->options;
    struct regex_pattern **patterns = collection->state;
    for (size_t i = 0; i < options->patterns.count; i++)
        regex_pattern_free(patterns[i]);
    free(collection->state);
    return 0;
}

static int start(struct collection *collection)
{
    const struct regex_options *options = collection->options;
    struct regex_pattern **patterns =
        xcalloc(options->patterns.count, sizeof(struct regex_pattern *));
    int result = 0;
    collection->state = (void *)patterns;
    for (size_t i = 0; i < options->patterns.count && !result; i++)
        result = regex_pattern_compile(&patterns[i], options->patterns.items[i]);
    if (result < 0)
        finish(collection);
    return result;
}

static int check_pattern(const char *source)
{
    struct regex_pattern *pattern = NULL;
    const int result = regex_pattern_compile(&pattern, source);
    regex_pattern_free(pattern);
    return result;
}

static int check_options(const void *values)
{
    const struct regex_options *options = values;
    const size_t count = options->patterns.count;
    const struct {
        const char *name;
        size_t count;
    } lists[] = {{"name", options->names.count},
                 {"unit", options->units.count},
                 {"metric", options->metrics.count},
                 {"better", options->better.count}};
    if (!count)
        return error_set("the regex collector needs a 'pattern', such as 'took (\\S+ ms)'");
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        if (lists[i].count > 1 && lists[i].count != count)
            return error_set("'%s' has %zu values for %zu pattern%s; give one, or one for each",
                             lists[i].name, lists[i].count, count, text_plural(count));
    if (options->higher_is_better && strlist_has(&options->better, "lower"))
        return error_set("'higher-is-better' contradicts 'better'; remove one");
    return 0;
}

static const char *const directions[] = {"lower", "higher", NULL};
static const char *const streams[] = {"stdout", "stderr", "both", NULL};

static const struct option_spec specs[] = {
    {"pattern", OPTION_TEXTS, offsetof(struct regex_options, patterns), .value_name = "REGEX",
     .check = check_pattern, .help = "what to look for; may be repeated"},
    {"name", OPTION_TEXTS, offsetof(struct regex_options, names), .value_name = "NAME",
     .help = "what was measured (default: the job's name)"},
    {"unit", OPTION_TEXTS, offsetof(struct regex_options, units), .value_name = "UNIT",
     .help = "of numbers that the match gives none, as in ms, MiB, ops/s or count"},
    {"metric", OPTION_TEXTS, offsetof(struct regex_options, metrics), .value_name = "NAME",
     .help = "what the number is (default, by unit: wall, bytes, rate or value)"},
    {"higher-is-better", OPTION_FLAG, offsetof(struct regex_options, higher_is_better),
     .help = "a fall is a regression (default: only for rates)"},
    {"better", OPTION_LIST, offsetof(struct regex_options, better), .value_name = "WAYS",
     .choices = directions, .help = "the same, pattern by pattern"},
    {"optional", OPTION_FLAG, offsetof(struct regex_options, is_optional),
     .help = "let a pattern match nothing, as long as another matches"},
    {"stream", OPTION_CHOICE, offsetof(struct regex_options, stream), .value_name = "NAME",
     .fallback = "both", .choices = streams, .help = "where to look"},
    {"decimal", OPTION_CHOICE, offsetof(struct regex_options, decimal), .value_name = "MARK",
     .choices = decimal_mark_names, .help = "the decimal mark, where auto takes a point"},
};
static const struct option_table options = OPTION_TABLE(specs, struct regex_options);

static const char description[] =
    "Each match of a pattern (PCRE2) in the command's output is a sample. The number\n"
    "is the group called value, or else the first group, and may include its unit.\n"
    "Groups called name, size, unit and metric say more about it:\n"
    "\n"
    "    perf collect regex --pattern 'took (\\S+ ms)' -- ./bench\n"
    "    perf collect regex --pattern '(?<name>\\w+) n=(?<size>\\d+): (.+)' -- ./bench\n"
    "\n"
    "Times become ns, and amounts of memory B. With several patterns, give name,\n"
    "unit, metric and better once for all, or once for each in the same order.\n";

const struct collector regex_collector = {
    .about = {.name = "regex",
              .summary = "the numbers that a program prints",
              .description = description,
              .options = &options},
    .repeat = {.warmup = 1, .least_rounds = 3, .most_rounds = 30},
    .check_options = check_options,
    .start = start,
    .measure = measure,
    .finish = finish,
};
